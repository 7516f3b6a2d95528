#include <algorithm>
#include <set>

#include <holdfast/checks/flake/flake.hpp>
#include <holdfast/store/files.hpp>

#include "cli/canary.hpp"
#include "cli/parse.hpp"
#include "cli/session.hpp"
#include "cli/test_command.hpp"

namespace holdfast::cli {

Command hunt_command();

namespace {

namespace flake = checks::flake;

flake::Spec hunt_spec(const Arguments& arguments, checks::Common common) {
  flake::Spec spec = test_spec(arguments, std::move(common));
  spec.runs = flake::planned_runs(arguments.integer("times", 2, flake::most_runs),
                                  arguments.fraction("max-rate"), arguments.has("from") ? 2 : 5);
  spec.jobs = arguments.integer("jobs", 1, flake::most_jobs).value_or(1);
  spec.budget = arguments.duration("budget");
  spec.min_tests = arguments.integer("min-tests", 1, static_cast<int>(testreports::case_limit)).value_or(0);
  spec.keep_logs = arguments.text("keep-logs").value_or("");
  spec.keep_samples = arguments.text("keep-samples").value_or("");
  if (arguments.has("shuffle") || arguments.has("no-shuffle")) spec.shuffle = !arguments.has("no-shuffle");
  if (spec.jobs > 1 && !spec.report.empty()) {
    throw Error("with --jobs the copies would overwrite each other's --report: write it to $HOLDFAST_REPORT");
  }
  return spec;
}

/// A shell's glob gives --from many words. The parser takes all but the first, and any options after them,
/// for a command.
Arguments with_every_report(Arguments arguments) {
  while (!arguments.argv.empty()) {
    auto& words = arguments.argv;
    const auto option =
        std::find_if(words.begin(), words.end(), [](const auto& word) { return word.starts_with('-'); });
    auto& reports = arguments.options["from"];
    reports.insert(reports.end(), words.begin(), option);
    Arguments rest = parse_arguments(hunt_command(), {option, words.end()});
    for (const auto& [name, values] : rest.options) {
      arguments.options[name].insert(arguments.options[name].end(), values.begin(), values.end());
    }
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
  const flake::FlakeCheck check(hunt_spec(arguments, session.subject("hunt", {})));
  const auto rank = [&] {
    return flake::judge(check.spec(), flake::collect_from(check.spec(), session.context(), runs));
  };
  return session.finish(session.report({session.run(check, rank)}));
}

int hunt(const Arguments& arguments) {
  if (arguments.has("canary")) return run_canary(arguments);
  if (arguments.has("from")) return rank_reports(with_every_report(arguments));
  const auto argv = test_command(arguments);
  if (argv.empty()) throw Error("no command to hunt in: give one with --cmd STRING or after --");
  flake::Spec spec = hunt_spec(arguments, {});
  git::OwnPaths own;
  for (const auto& folder : {spec.keep_logs, spec.keep_samples}) {
    if (folder.empty()) continue;
    store::require_writable(std::filesystem::path(folder) / "meta.txt");
    own.push_back(std::filesystem::absolute(folder));
  }
  Session session(arguments, std::filesystem::current_path(), own);
  const flake::FlakeCheck check(hunt_spec(arguments, session.subject("hunt", argv)));
  return session.finish(session.report({session.run(check)}));
}

}  // namespace

Command hunt_command() {
  return {.name = "hunt",
          .summary = "run a command many times: is it flaky, and which test",
          .usage = "-- COMMAND...",
          .examples = {"holdfast hunt --times 20 -- ctest --test-dir build",
                       "holdfast hunt --cmd 'make test' --max-rate 5% --keep-logs logs",
                       "holdfast hunt --from downloads/run-*"},
          .options = with_test_command_options({
              {"times", "N", "how many runs (default 5, at least 2)", 'n'},
              {"max-rate", "P", "make as many runs as it takes to show a failure rate below P"},
              {"budget", "TIME", "start no run after this long"},
              {"jobs", "N", "run N copies at once, each with its own TMPDIR", 'j'},
              {"keep-logs", "DIR", "write each run's output, and meta.txt, to DIR"},
              {"keep-samples", "DIR", "write one passing log, and three of each failure, to DIR"},
              {"min-tests", "N", "distrust a run in which fewer tests ran"},
              {"shuffle", "", "shuffle the tests, even where no seed can replay the order"},
              {"no-shuffle", "", "keep the runner's own order"},
              {"from", "REPORT...", "run nothing: read these reports, one file or folder a run", 0, true},
              {"canary", "", "prove that this binary can go red and green, as `holdfast canary` does"},
          }),
          .takes_argv = true,
          .reports = true,
          .run = hunt};
}

}  // namespace holdfast::cli
