#include "engine/testing/run/test_command.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "engine/testing/reports/messages.hpp"
#include "engine/testing/run/rules.hpp"

namespace holdfast::checks::flake {
namespace {

std::uint64_t seed_of(const RunOptions& options) { return options.condition.seed.value_or(options.seed); }

Problem problem_of(const testreports::Defect& defect) {
  using testreports::Flaw;
  const bool idle = defect.flaw == Flaw::no_cases || defect.flaw == Flaw::cached;
  const auto& rule = idle                              ? rules::nothing_ran
                     : defect.flaw == Flaw::incomplete ? rules::incomplete_run
                                                       : rules::bad_report;
  return {&rule, defect.message};
}

/// Some runners name a test by its file's whole path, which is another in each tree.
void fit_to_run(testreports::Report& report, const std::filesystem::path& cwd, bool twice) {
  std::error_code ignored;
  std::string folder;
  for (auto& test : report.cases) {
    test.repeatable |= twice;
    if (!test.id.starts_with('/') || test.group != test.place.file) continue;
    if (folder.empty()) folder = std::filesystem::weakly_canonical(cwd, ignored) / "";
    if (test.group.starts_with(folder)) {
      test.id.erase(0, folder.size());
      test.group.erase(0, folder.size());
    }
  }
}

/// A plugin that retries may list each failed attempt as a test that passed.
void join_attempts(testreports::Report& report) {
  std::unordered_map<std::string_view, testreports::Case*> latest;
  for (auto& test : report.cases) {
    testreports::Case* const earlier = std::exchange(latest[test.id], &test);
    test.repeatable |= earlier != nullptr;
    if (earlier == nullptr || earlier->passed == 0 || earlier->failed > 0) continue;
    std::tie(earlier->passed, earlier->failed) = std::pair(0, 1);
    earlier->message = earlier->detail = testreports::unknown_attempt;
  }
}

/// Some runners refuse a switch that comes twice. One that may take the next word as its value stays.
void drop_repeated_switches(Words& added, Words given) {
  Words kept;
  for (auto word = added.begin(); word != added.end(); ++word) {
    const bool is_switch = word->size() > 2 && word->starts_with("--") && !contains(*word, "=") &&
                           (word + 1 == added.end() || word[1].starts_with('-'));
    if (is_switch && std::ranges::count(given, *word) > 0) continue;
    kept.push_back(given.emplace_back(*word));
  }
  added = std::move(kept);
}

std::vector<testreports::Report> read_reports(const std::vector<ReportFile>& files, std::string_view out) {
  std::vector<testreports::Report> parts;
  for (const auto& file : files) {
    auto& part = parts.emplace_back(testreports::read_file(file.text));
    if (files.size() == 1) continue;
    for (auto& defect : part.defects) defect.message += " (" + file.name + ")";
  }
  if (!parts.empty()) return parts;
  if (auto printed = testreports::read_output(out)) parts.push_back(std::move(*printed));
  return parts;
}

}  // namespace

bool status_is_accounted_for(const Run& run) {
  if (run.outcome.succeeded()) return true;
  if (run.outcome.crashed()) return false;
  if (!run.stray_failures().empty()) return true;
  if (run.failure_code && run.outcome.code != *run.failure_code) return false;
  // A test that passed on its retry did not make the runner fail.
  return std::ranges::any_of(run.cases(), [](const testreports::Case& test) {
    return test.failed > 0 && (test.passed == 0 || test.repeatable);
  });
}

std::vector<RunFailure> failures_in(const Run& run) {
  std::vector<RunFailure> found;
  for (const auto& test : run.cases()) {
    if (test.failed > 0) found.push_back({test.id, test.message, testreports::signature(test.message)});
  }
  for (const auto& stray : run.stray_failures()) found.push_back({"", stray, testreports::signature(stray)});
  if (!status_is_accounted_for(run)) found.push_back({"", run.outcome.describe(), run.outcome.describe()});
  return found;
}

std::string start_failure(const Run& run) {
  return (run.outcome.ending == process::Ending::exited ? "could not start: sh ended with " : "") +
         run.outcome.describe();
}

std::string_view function_of(std::string_view id) {
  static const Regex with_parameters(R"(^(?:(.*?[\w)])\[.*\]|(.*\.\w+)/[^.]*)$)");
  const auto match = with_parameters.find(id);
  return match.empty() ? id : match[1].empty() ? match[2] : match[1];
}

const testreports::Case* result_of(const Run& run, const std::string& id) {
  const auto found = std::ranges::find(run.cases(), id, &testreports::Case::id);
  return found == run.cases().end() || found->passed + found->failed == 0 ? nullptr : &*found;
}

void attach_report(Run& run, std::vector<testreports::Report> parts, const Spec& spec) {
  run.report = testreports::combine(std::move(parts));
  for (const auto& defect : run.report->defects) run.problems.push_back(problem_of(defect));
  if (!run.problems.empty() || !run.report->stray_failures.empty()) return;
  const auto ran =
      std::ranges::count_if(run.cases(), [](const auto& test) { return test.passed + test.failed > 0; });
  if (ran == 0) {
    run.problems.push_back({&rules::nothing_ran, "every test was skipped, so nothing ran"});
  } else if (ran < spec.min_tests) {
    run.problems.push_back(
        {&rules::too_few_tests,
         fmt::format("only {} ran, and {} is {}", plural(ran, "test"),
                     spec.common.configured ? "min_tests" : "--min-tests", spec.min_tests)});
  }
}

TestCommand::TestCommand(const Spec& spec, process::Runner& runner, Tree tree, std::filesystem::path helpers)
    : spec_(spec),
      runner_(runner),
      tree_(std::move(tree)),
      helpers_(std::move(helpers)),
      names_report_(contains(join(spec.common.run, " "), "HOLDFAST_REPORT")),
      adapter_(runner_for(spec, cwd())) {
  for (const auto& [name, value] : spec.common.env) names_report_ |= contains(value, "HOLDFAST_REPORT");
  if (adapter_) options_given_ = options_given(spec.common, *adapter_);
  if (!adapter_ || adapter_->helper.file.empty()) return;
  if (helpers_.empty()) helpers_ = process::scratch_folder() / "helpers";
  store::write_file(helpers_ / adapter_->helper.file, adapter_->helper.source);
  store::write_file(helpers_ / ".gitignore", "*\n");
}

bool TestCommand::applies(const Addition& addition) const {
  // A long flag stands for its family too: --test-reporter for --test-reporter-destination.
  const auto spells = [](std::string_view word, std::string_view flag) {
    return flag.starts_with("--") ? word.starts_with(flag) : word.substr(0, word.find_first_of("=:")) == flag;
  };
  return !(addition.words.empty() && addition.env.empty()) &&
         std::ranges::find_first_of(options_given_, addition.unless, spells) == options_given_.end();
}

bool TestCommand::asks_for_report() const {
  return adapter_ && applies(adapter_->reporting.ask) &&
         (spec_.runner_template || (spec_.report.empty() && !names_report_));
}

std::vector<const Addition*> TestCommand::additions(const RunOptions& options, bool with_report) const {
  std::vector<const Addition*> all;
  const auto add = [&](const Addition& addition, bool wanted) {
    if (wanted && applies(addition)) all.push_back(&addition);
  };
  const bool shuffle = can_shuffle() && options.condition.shuffled.value_or(shuffles());
  add(adapter_->always, true);
  add(adapter_->reporting.ask, with_report && asks_for_report() && !(options.list && adapter_->listing.read));
  add(shuffle ? adapter_->order.shuffle : adapter_->order.own, true);
  add(adapter_->order.seed, options.seed_everything || (shuffle && adapter_->order.takes_seed));
  add(adapter_->repeating.ask, options.condition.twice);
  add(adapter_->workers.off, options.condition.serial);
  add(adapter_->keep_going, options.keep_going);
  add(adapter_->shard, options.shard.count > 1);
  add(adapter_->listing.ask, options.list);
  return all;
}

CheckConfig TestCommand::narrowed(const RunOptions& options) const {
  CheckConfig common = spec_.common;
  auto simple = simple_command(common.run);
  if (!adapter_ || !adapter_->launch.is_direct || !simple || script_index(simple->words)) return common;
  const Words before = simple->words;
  if (!options.condition.only.empty() && can_select() && adapter_->selection.narrow)
    adapter_->selection.narrow(simple->words, options.condition.only);
  for (const auto& option : options.condition.serial ? adapter_->workers.options : Words{})
    take_option(simple->words, option);
  if (simple->words == before && !adapter_->adding.edits_words) return common;
  common.run = simple->words;
  for (const auto& [name, value] : simple->env) common.env[name] = value;
  return common;
}

process::Command TestCommand::command(const RunOptions& options, const std::filesystem::path& report) const {
  auto command =
      command_for(narrowed(options), tree_, RunVariables{options.number, seed_of(options), report});
  if (options.seed_everything) command.env.try_emplace("PYTHONHASHSEED", std::to_string(seed_of(options)));
  if (options.condition.twice && command.timeout) *command.timeout *= 2;
  for (const auto& [name, value] : options.condition.env) command.env[name] = value;
  if (!adapter_) return command;

  // The longer of two names that start alike comes first.
  const std::array<std::pair<std::string_view, std::string>, 6> values{
      {{"$HOLDFAST_SEED", std::to_string(seed_of(options))},
       {"$HOLDFAST_SHARDS", std::to_string(options.shard.count)},
       {"$HOLDFAST_SHARD0", std::to_string(options.shard.index - 1)},
       {"$HOLDFAST_SHARD", std::to_string(options.shard.index)},
       {"$HOLDFAST_HELPERS", helpers_},
       {"$HOLDFAST_REPORT", report}}};
  const auto fill_in = [&](std::string& text) {
    for (const auto& [name, value] : values) text = replace_all(text, name, value);
  };
  Words words;
  for (const Addition* addition : additions(options, !report.empty())) {
    add_words(words, addition->words);
    for (const auto& [name, value] : addition->env) fill_in(command.env[name] = value);
  }
  std::ranges::for_each(words, fill_in);
  if (!options.condition.only.empty() && can_select()) {
    const Words selection = adapter_->selection.words(options.condition.only);
    const std::string& variable = adapter_->selection.variable;
    variable.empty() ? add_words(words, selection) : void(command.env[variable] = dump_json(selection, -1));
  }
  drop_repeated_switches(
      words, script_index(command.argv) || adapter_->launch.in_script ? options_given_ : command.argv);
  if (adapter_->adding.prepare) adapter_->adding.prepare(words, command, helpers_);
  command.argv = with_words(std::move(command.argv), words, *adapter_);
  command.joins_streams = adapter_->reporting.merges_streams && !report.empty();
  return command;
}

std::string TestCommand::report_pattern() const {
  if (!spec_.report.empty() || !adapter_ || adapter_->reporting.files.empty() || names_report_)
    return spec_.report;
  return (std::filesystem::path(spec_.common.cwd) / adapter_->reporting.files).lexically_normal();
}

void TestCommand::surround(const RunOptions& options, process::Command& command) const {
  if (options.condition.starved_on) starve(command.argv, *options.condition.starved_on);
  if (!options.condition.copies) return;
  constexpr int other_copies = 3;
  std::string others;
  for (int copy = 1; copy <= other_copies; ++copy) {
    RunOptions its = options;
    its.number += copy * 1'000'003;
    its.condition.seed = seed_of_run(options.seed, its.number);
    const std::string report = fmt::format("{}.copy-{}", command.env.at("HOLDFAST_REPORT"), copy);
    auto other = this->command(its, report);
    std::erase_if(other.env, [&](const auto& entry) {
      return command.env.contains(entry.first) && command.env.at(entry.first) == entry.second;
    });
    others += assignments(other.env) + shell_join(other.argv) + " & ";
  }
  accompany(command.argv, others);
}

process::Captured TestCommand::start(const RunOptions& options, const process::Command& command) const {
  if (!options.echo.out) return process::capture(runner_, command);
  const process::Sink shown = adapter_ && adapter_->reporting.console && asks_for_report()
                                  ? adapter_->reporting.console(options.echo.out)
                                  : options.echo.out;
  process::Captured captured;
  const auto tee = [](std::string& kept, const process::Sink& sink) {
    return [&kept, &sink](std::string_view bytes) {
      kept += bytes;
      sink(bytes);
    };
  };
  captured.outcome = runner_.run(command, tee(captured.out, shown), tee(captured.err, options.echo.err));
  return captured;
}

std::vector<testreports::Case> TestCommand::list(const Tests& only) const {
  if (!adapter_ || !applies(adapter_->listing.ask) || (!adapter_->listing.read && !asks_for_report()))
    return {};
  Run listed = run({.number = 0, .condition = {.only = only, .shuffled = false}, .list = true});
  if (!listed.report) return {};
  const auto count = std::min<std::size_t>(listed.report->cases.size(), 255);
  const bool is_whole = listed.outcome.ending == process::Ending::exited &&
                        (listed.outcome.code == 0 ||
                         (adapter_->listing.exits_with_count && std::cmp_equal(listed.outcome.code, count)));
  return is_whole ? std::move(listed.report->cases) : std::vector<testreports::Case>{};
}

Run TestCommand::run(const RunOptions& options) const {
  const RunReports reports(tree_.root, options.list ? "" : report_pattern());
  auto started = command(options, reports.fresh_path());
  std::optional<store::TemporaryFolder> tmpdir;
  if (options.condition.folder == Condition::Folder::fresh)
    started.env["TMPDIR"] = tmpdir.emplace(process::scratch_folder()).path();
  if (options.condition.folder == Condition::Folder::reused)
    std::filesystem::create_directories(started.env["TMPDIR"] = process::scratch_folder() / "reused");
  surround(options, started);
  if (options.adjust) options.adjust(started);
  auto captured = start(options, started);
  // holdfast ended this run, so its status says nothing about the tests.
  if (captured.outcome.ending == process::Ending::flooded) {
    throw Error(fmt::format("a run {}: send its log to a file", captured.outcome.describe()));
  }

  Run run{.number = options.number, .seed = seed_of(options), .outcome = std::move(captured.outcome)};
  const bool exited = run.outcome.ending == process::Ending::exited;
  const auto files = reports.read();
  if (files) run.stale_reports = reports.stale();
  if (adapter_) run.failure_code = adapter_->reporting.failure_code;
  const std::string_view printed = captured.out;
  if (options.list && adapter_ && adapter_->listing.read) {
    run.report = adapter_->listing.read(printed);
  } else if (!files) {
    run.problems.push_back({&rules::no_report, files.error()});
  } else if (auto parts = read_reports(*files, printed); !parts.empty()) {
    for (auto& part : parts) {
      fit_to_run(part, cwd(), options.condition.twice);
      if (adapter_ && adapter_->reporting.has_no_namesakes && !options.condition.twice) join_attempts(part);
    }
    attach_report(run, std::move(parts), spec_);
    if (const auto defect =
            testreports::apply_console(*run.report, printed, captured.err, !run.outcome.succeeded()))
      run.problems.push_back(problem_of(*defect));
  } else if (const auto idle = testreports::idle_run(printed, captured.err);
             idle && run.outcome.succeeded()) {
    run.problems.push_back(problem_of(*idle));
  } else if (asks_for_report() || (adapter_ && !spec_.runner.empty()) || spec_.min_tests > 0 ||
             names_report_) {
    run.problems.push_back({&rules::no_report, "no report was written to $HOLDFAST_REPORT or printed"});
  }
  if (!options.condition.only.empty() || options.shard.count > 1)
    std::erase_if(run.problems, [](const auto& each) { return each.rule == &rules::too_few_tests; });
  // A crash explains whatever is wrong with its report.
  if (run.outcome.crashed()) run.problems.clear();
  run.could_not_start = run.outcome.ending == process::Ending::not_started ||
                        (exited && script_index(started.argv) && !run.report &&
                         (run.outcome.code == 126 || run.outcome.code == 127));
  run.log = std::move(captured.out.append(captured.err));
  return run;
}

}  // namespace holdfast::checks::flake
