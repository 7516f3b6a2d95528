#include <set>

#include <fmt/format.h>

#include "cli/commands/causes/history.hpp"
#include "cli/console/outputs.hpp"
#include "engine/base/text.hpp"
#include "engine/history/views/views.hpp"
#include "engine/process/console.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {
namespace {

std::vector<history::QuarantineEntry> quarantine_of(const gate::Project& project) {
  std::vector<history::QuarantineEntry> entries;
  for (const auto& entry : project.entries) {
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

}  // namespace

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
  history::Overview overview = history::overview_of(
      all, history::read_graph(open.archive.git(), all.runs), open.settings, filter,
      open.project ? quarantine_of(*open.project) : std::vector<history::QuarantineEntry>{});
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

}  // namespace holdfast::cli
