#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include <fmt/format.h>

#include "cli/session.hpp"
#include "engine/base/secrets.hpp"
#include "engine/base/text.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/history/archive.hpp"
#include "engine/history/commits.hpp"
#include "engine/history/sources.hpp"
#include "engine/history/thinning.hpp"
#include "engine/history/views/views.hpp"
#include "engine/process/console.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {
namespace {

constexpr int not_shared = 3;

struct OpenHistory {
  std::optional<gate::Project> project;
  history::Settings settings;
  history::Archive archive;
};

history::Time time_now() { return static_cast<history::Time>(std::time(nullptr)); }

/// Says what was `done` only once it is where the user asked for it to be.
int conclude(const Arguments& arguments, const history::Archive& archive, const std::string& done) {
  if (!arguments.has("push")) {
    print(fmt::format("{}.\nNext: holdfast history show\n", done));
    return 0;
  }
  try {
    archive.push();
  } catch (const Error& error) {
    warn(fmt::format(
        "nothing was pushed: {}\nThe change is kept in this clone, and the next --push takes it along.",
        error.what()));
    return not_shared;
  }
  print(fmt::format("{}.\nThe history is pushed to {}.\n", done, archive.remote().value_or("")));
  return 0;
}

std::string runs_added(std::size_t added, std::size_t given) {
  const std::string known =
      plural(given - added, "run") + (given - added == 1 ? " was" : " were") + " there already";
  return added == 0 ? "Nothing is new: " + known
                    : "Added " + plural(added, "run") + (added == given ? "" : " (" + known + ")");
}

int add_reports(const Arguments& arguments, const OpenHistory& open) {
  const workspace::DefaultBranch default_branch(open.archive.git());
  if (arguments.has("push") && default_branch.is_other_job()) {
    print("Nothing was added: in CI, only a job of the default branch writes the history.\n");
    return 0;
  }
  history::History more;
  for (const auto& file : report_files(arguments.operands)) {
    try {
      const auto report = read_report(file);
      history::Run& run = more.runs.emplace_back(*history::summarise(report, more.lists));
      for (const auto& check : report.checks) {
        if (check.verdict == report::Verdict::untrusted)
          warn(fmt::format("{} was untrusted, and is left out", check.name));
      }
      history::describe_commit(open.archive.git(), time_now(), run);
      run.on_default_branch =
          default_branch.has(run.commit, report.git ? report.git->branch.value_or("") : "");
    } catch (const Error& error) {
      throw Error(fmt::format("nothing was added, because of {}: {}", file.string(), error.what()));
    }
  }
  if (more.runs.empty()) throw Error("there is no report.json in those folders");
  const auto elsewhere = std::ranges::count(more.runs, false, &history::Run::on_default_branch);
  if (elsewhere > 0)
    warn(fmt::format("{} not of the default branch, and will excuse no flaky test",
                     plural(elsewhere, "run") + (elsewhere == 1 ? " is" : " are")));
  return conclude(arguments, open.archive, runs_added(open.archive.add(more), more.runs.size()));
}

int import_file(const Arguments& arguments, const OpenHistory& open) {
  const std::string& file = arguments.operands.front();
  history::History found;
  try {
    found = history::read_benchmark_action(masked(store::read_file(file, checks::report_size_limit)),
                                           arguments.text("check").value_or(""));
    if (found.runs.empty()) throw Error("it has no entries");
  } catch (const Error& error) {
    throw Error(fmt::format("nothing was imported from {}: {}", file, error.what()));
  }
  return conclude(arguments, open.archive, runs_added(open.archive.add(found), found.runs.size()));
}

history::Time time_to_keep(const Arguments& arguments) {
  static const Regex form(R"((?i)^\s*(\d{1,6})\s*(s|h|hours?|d|days?|w|weeks?|mo|months?|y|years?)\s*$)");
  const std::string given = arguments.text("keep").value_or("");
  const auto match = form.find(given);
  if (match.empty()) throw Error("prune needs --keep with a time such as 90d, 12w, 6mo or 2y");
  constexpr history::Time day = 86'400;
  static const std::map<char, history::Time> seconds{{'s', 1},       {'h', 3600},     {'d', day},
                                                     {'w', 7 * day}, {'m', 30 * day}, {'y', 365 * day}};
  return std::stoull(std::string(match[1])) * seconds.at(lower(match[2]).front());
}

int prune_runs(const Arguments& arguments, const OpenHistory& open) {
  const history::Time cutoff = time_now() - std::min(time_to_keep(arguments), time_now());
  if (arguments.has("push")) open.archive.fetch();
  const history::History all = open.archive.read();
  if (!all.problems.empty()) warn("left as it is: " + join_some(all.problems, 3));
  const auto thinning = history::thin_out(all, history::read_graph(open.archive.git(), all.runs),
                                          open.settings, cutoff, history::day_of(time_now()));
  open.archive.prune(thinning.removed, thinning.rewritten);
  return conclude(arguments, open.archive,
                  fmt::format("Removed {} of {}", thinning.removed.size(), plural(all.runs.size(), "run")));
}

int purge_runs(const Arguments& arguments, const OpenHistory& open) {
  if (open.archive.remote() && !arguments.has("push"))
    throw Error("purge rewrites the history on the remote too, so it needs --push");
  std::vector<std::string> commits;
  for (const auto& name : arguments.operands) {
    const auto known = open.archive.git().resolve(name);
    if (!known && !history::is_commit_id(name)) throw Error(fmt::format("'{}' names no commit", name));
    commits.push_back(known ? *known : name);
  }
  const auto secrets = known_secrets();
  const std::size_t purged = open.archive.purge([&](const history::Run& run, std::string_view text) {
    if (commits.empty()) return !secrets->variable_in(text).empty();
    return std::ranges::any_of(commits,
                               [&](const std::string& commit) { return run.commit.starts_with(commit); });
  });
  if (purged == 0) {
    warn(commits.empty() ? "no run holds a secret of this environment: name the commit whose runs are to go"
                         : "the history has no run of that commit");
    return 1;
  }
  print(fmt::format(
      "Purged {}.\nNext: revoke what leaked, since clones and the host keep old objects for a time\n",
      plural(purged, "run")));
  return 0;
}

std::vector<history::QuarantineEntry> quarantine_of(const std::optional<gate::Project>& project) {
  if (!project) return {};
  std::vector<history::QuarantineEntry> entries;
  for (const auto& entry : project->entries) {
    for (auto& each : entry.check->traits().quarantine) entries.push_back(std::move(each));
  }
  return entries;
}

[[noreturn]] void refuse_filter(const history::History& all, const history::Filter& filter) {
  std::set<std::string> checks;
  for (const auto& run : all.runs) {
    for (const auto& check : run.checks) checks.insert(check.name);
  }
  if (checks.contains(filter.check))
    throw Error(fmt::format("no number or test of {} matches '{}'", filter.check, filter.name));
  throw Error(fmt::format("the history has no check '{}'. Its checks are: {}", filter.check,
                          join_some({checks.begin(), checks.end()}, 20)));
}

int show_history(const Arguments& arguments, const OpenHistory& open) {
  for (const char* format : {"html", "markdown"}) {
    if (const auto path = arguments.text(format)) store::require_writable(*path);
  }
  std::vector<std::string> problems;
  try {
    if (arguments.has("fetch")) open.archive.fetch();
  } catch (const Error& error) {
    problems.push_back(fmt::format("nothing was fetched: {}", error.what()));
  }
  const bool has_nothing_to_show = !open.archive.exists() && !problems.empty();
  if (!open.archive.exists() && problems.empty())
    problems.push_back(
        fmt::format("there is no {} {}", open.settings.ref,
                    arguments.has("fetch") ? "yet" : "in this clone: --fetch gets the remote's"));

  const history::History all = open.archive.read();
  history::Filter filter;
  if (!arguments.operands.empty()) filter.check = arguments.operands[0];
  if (arguments.operands.size() > 1) filter.name = arguments.operands[1];
  history::Overview overview = history::overview_of(all, history::read_graph(open.archive.git(), all.runs),
                                                    open.settings, filter, quarantine_of(open.project));
  if (!arguments.operands.empty() && !all.runs.empty() && overview.series.empty() && overview.tests.empty())
    refuse_filter(all, filter);
  overview.problems.insert(overview.problems.begin(), problems.begin(), problems.end());
  if (const auto remote = open.archive.remote())
    overview.commit_link = history::commit_link(open.archive.git(), *remote);
  if (!overview.problems.empty()) warn("warning: " + join_some(overview.problems, 5));
  // An empty page must not take the place of a published one.
  if (has_nothing_to_show) return 3;

  if (const auto path = arguments.text("html")) store::write_file(*path, history::views::page(overview));
  if (const auto path = arguments.text("markdown"))
    store::write_file(*path, history::views::markdown(overview));
  arguments.has("json") ? history::views::json(overview, print_json)
                        : print(history::views::terminal(overview, arguments.has("verbose")));
  return 0;
}

struct Action {
  std::string_view name;
  std::string_view usage;
  std::size_t least_operands;
  std::size_t most_operands;
  int (*run)(const Arguments&, const OpenHistory&);
};

constexpr std::array actions{
    Action{"add", "REPORT|FOLDER... [--push]", 1, any_number, add_reports},
    Action{"show", "[CHECK [GLOB]] [--fetch] [--json] [--html PATH] [--markdown PATH] [--verbose]", 0, 2,
           show_history},
    Action{"import", "FILE [--check NAME] [--push]", 1, 1, import_file},
    Action{"prune", "--keep TIME [--push]", 0, 0, prune_runs},
    Action{"purge", "[COMMIT...] [--push]", 0, any_number, purge_runs}};

OpenHistory open_history(const Arguments& arguments) {
  std::optional<gate::Project> project;
  if (arguments.has("config") || gate::find_config(std::filesystem::current_path()))
    project = load_project(arguments);
  const auto repository =
      git::Repository::discover(project ? project->root : std::filesystem::current_path());
  if (!repository) throw Error("the history is kept in a git repository, and this folder is in none");
  const history::Settings settings = project ? project->history : history::Settings{};
  return {std::move(project), settings, {git::Program(repository->root()), settings}};
}

int run_history(const Arguments& given) {
  Arguments arguments = given;
  const auto* action = std::ranges::find(actions, given.operands.front(), &Action::name);
  if (action == actions.end())
    throw Error(fmt::format("unknown action '{}'. The actions are add, show, import, prune and purge",
                            given.operands.front()));
  arguments.operands.erase(arguments.operands.begin());
  const auto misuse = [&](const std::string& problem) {
    return Error(fmt::format("{}\nusage: holdfast history {} {}", problem, action->name, action->usage));
  };
  for (const auto& [option, values] : arguments.options) {
    if (option != "config" && !contains(action->usage, "--" + option))
      throw misuse(fmt::format("{} does not take --{}", action->name, option));
  }
  if (arguments.operands.size() < action->least_operands) throw misuse("an argument is missing");
  if (arguments.operands.size() > action->most_operands)
    throw misuse(fmt::format("unexpected argument '{}'", arguments.operands[action->most_operands]));
  return action->run(arguments, open_history(arguments));
}

}  // namespace

Command history_command() {
  return {
      .name = "history",
      .summary = "keep results in a git ref, and show trends, change points and flaky tests",
      .usage = "add REPORT... | show [CHECK [GLOB]] | import FILE | prune --keep TIME | purge [COMMIT...]",
      .examples = {"holdfast history add reports/report.json --push",
                   "holdfast history show --fetch --html history.html",
                   "holdfast history import data.js --check speed",
                   "holdfast history prune --keep 1y --push"},
      .options = {config_option(),
                  {"push", "", "add, import, prune, purge: send the change to the remote"},
                  {"fetch", "", "show: first get the remote's runs"},
                  {"json", "", "show: print JSON instead"},
                  {"html", "PATH", "show: write a page with a chart for each number"},
                  {"markdown", "PATH", "show: write the tables as Markdown"},
                  {"verbose", "", "show: list every row", 'v'},
                  {"check", "NAME",
                   "import: the check that the numbers belong to (default: their suite's name)"},
                  {"keep", "TIME", "prune: keep every run of this last stretch, such as 90d or 1y"}},
      .least_operands = 1,
      .most_operands = any_number,
      .run = run_history};
}

}  // namespace holdfast::cli
