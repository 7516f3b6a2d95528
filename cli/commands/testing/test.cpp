#include "cli/commands/testing/suite.hpp"
#include "cli/session.hpp"
#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/gate/known_history.hpp"
#include "engine/testing/step/check.hpp"

namespace holdfast::cli {
namespace {

int run_test_step(const Arguments& arguments) {
  const auto argv = suite_command(arguments);
  if (argv.empty()) throw Error("no command was given: put it after --, or in --cmd STRING");
  const auto shard = requested_shard(arguments);
  Session session(arguments, std::filesystem::current_path(), log_folders(arguments));
  session.context().shard = shard.value_or(report::Shard{});
  session.context().choices.fail_fast = arguments.has("fail-fast");

  checks::step::TestCheck check(session.config_for("test", argv));
  arguments.read(check.keys());
  auto& suite = check.spec.suite;
  suite.new_test_runs = arguments.integer("new-tests", 0, 10'000).value_or(suite.new_test_runs);
  check.spec.has_fixed_repeats = arguments.has("new-tests");
  if (arguments.has("no-shuffle")) suite.shuffle = false;
  if (arguments.has("no-twice")) suite.twice = false;
  session.require_named_base(arguments);

  const auto here = std::filesystem::current_path();
  gate::KnownHistory past(session.sides(), gate::find_config(here).value_or(here / "holdfast.yml"),
                          arguments.has("history"));
  past.lend_to(session.context());
  report::Report report = session.report({session.run_on_change(check)});
  past.annotate(report.checks.front());
  report.shard = shard;
  if (shard) report.config_sha256 = digest::sha256(shell_join(argv));
  return session.finish(report);
}

}  // namespace

Command test_command() {
  const auto keys = checks::step::TestCheck().keys();
  return {
      .name = "test",
      .summary = "run the tests once, retry failures, and blame the change only for what it did",
      .usage = "-- COMMAND...",
      .examples = {"holdfast test -- npm test",
                   "holdfast test --base main --setup make --junit junit.xml -- build/unit_tests"},
      .options = with_suite_options({
          base_option(),
          option_for(keys, "setup"),
          option_for(keys, "serve"),
          option_for(keys, "ready"),
          option_for(keys, "retries"),
          option_for(keys, "budget"),
          {"new-tests", "N", "extra runs for the tests that the change adds or edits (default 12 to 20)"},
          option_for(keys, "min_tests"),
          option_for(keys, "keep_logs"),
          option_for(keys, "keep_samples"),
          {"shuffle", "", "shuffle the whole suite, and not only new and edited tests", 0, false, "shuffle"},
          {"no-shuffle", "", "keep the runner's own order for new and edited tests too"},
          {"no-twice", "", "never run a test two times in one process"},
          option_for(keys, "unexplained"),
          option_for(keys, "protect_tests"),
          option_for(keys, "strict"),
          {"fail-fast", "", "stop at the first test that is shown to be broken"},
          history_option(),
          label_option(),
          shard_option(),
      }),
      .takes_argv = true,
      .reports = true,
      .run = run_test_step};
}

}  // namespace holdfast::cli
