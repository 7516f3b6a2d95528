#include <algorithm>
#include <set>

#include "cli/command.hpp"
#include "cli/commands/testing/suite.hpp"
#include "cli/session.hpp"
#include "engine/testing/hunt/check.hpp"

namespace holdfast::cli {

Command hunt_command();

namespace {

namespace flake = checks::flake;

/// A shell's glob gives --from many words. The parser takes all but the first, and any options after them,
/// for a command.
Arguments with_every_report(Arguments arguments) {
  while (!arguments.argv.empty()) {
    auto& words = arguments.argv;
    const auto option = std::ranges::find_if(words, [](const auto& word) { return word.starts_with('-'); });
    auto& reports = arguments.options["from"];
    reports.insert(reports.end(), words.begin(), option);
    Arguments rest = parse_arguments(hunt_command(), {option, words.end()});
    for (const auto& [name, values] : rest.options) {
      arguments.options[name].insert(arguments.options[name].end(), values.begin(), values.end());
    }
    arguments.option_by_key.merge(rest.option_by_key);
    if (rest.options.empty() && !rest.argv.empty())
      throw Error("--from runs nothing, so it takes no command");
    words = std::move(rest.argv);
  }
  return arguments;
}

int rank_reports(const Arguments& arguments) {
  for (const char* option :
       {"cmd", "times", "jobs", "budget", "timeout", "report", "keep-logs", "keep-samples"}) {
    if (arguments.has(option))
      throw Error(std::string("--from runs nothing, so it does not go with --") + option);
  }
  const auto names = arguments.texts("from");
  const std::vector<std::filesystem::path> runs(names.begin(), names.end());
  std::set<std::filesystem::path> distinct;
  for (const auto& path : runs) {
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored))
      throw Error("--from: there is no file or folder " + path.string());
    // A pipe has no real path.
    const auto real = std::filesystem::canonical(path, ignored);
    if (!distinct.insert(real.empty() ? path : real).second)
      throw Error("--from: " + path.string() + " is given twice, and would count as two runs");
  }
  Session session(arguments, std::filesystem::current_path());
  const auto check = hunt_check(arguments, session.config_for("hunt", {}), 2);
  const auto rank = [&] {
    return flake::report_on(check.spec, flake::collect_from(check.spec, session.context(), runs));
  };
  return session.finish(session.report({session.run(check, rank)}));
}

int hunt(const Arguments& arguments) {
  if (arguments.has("canary")) return run_canary(arguments);
  if (arguments.has("from")) return rank_reports(with_every_report(arguments));
  const auto argv = suite_command(arguments);
  if (argv.empty()) throw Error("no command was given: put it after --, or in --cmd STRING");

  Session session(arguments, std::filesystem::current_path(), log_folders(arguments));
  return session.finish(
      session.report({session.run(hunt_check(arguments, session.config_for("hunt", argv)))}));
}

}  // namespace

Command hunt_command() {
  const auto keys = flake::FlakeCheck().keys();
  return {.name = "hunt",
          .summary = "run a test command many times to find flaky tests",
          .usage = "-- COMMAND...",
          .examples = {"holdfast hunt --times 20 -- ./run-tests",
                       "holdfast hunt --cmd 'make test' --max-rate 5% --keep-logs logs",
                       "holdfast hunt --from downloads/run-*"},
          .options = with_suite_options({
              label_option(),
              {"times", "N", "how many runs (default 5)", 'n', false, "runs"},
              option_for(keys, "max_rate"),
              option_for(keys, "budget"),
              option_for(keys, "jobs", 'j'),
              option_for(keys, "keep_logs"),
              option_for(keys, "keep_samples"),
              option_for(keys, "min_tests"),
              option_for(keys, "shuffle"),
              {"no-shuffle", "", "keep the runner's own order"},
              {"no-twice", "", "never run a test two times in one process"},
              {"from", "REPORT...", "run nothing: read these reports, one file or folder a run", 0, true},
              {"canary", "", "prove that this binary can go red and green, as `holdfast canary` does"},
          }),
          .takes_argv = true,
          .reports = true,
          .run = hunt};
}

}  // namespace holdfast::cli
