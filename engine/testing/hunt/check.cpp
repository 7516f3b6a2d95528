#include "engine/testing/hunt/check.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/stats/rates.hpp"
#include "engine/testing/prove/prove.hpp"
#include "engine/testing/reports/report.hpp"
#include "engine/testing/run/rows.hpp"
#include "engine/testing/run/rules.hpp"
#include "engine/testing/run/tally.hpp"
#include "engine/testing/runners/runner.hpp"
#include "engine/testing/why/why.hpp"

namespace holdfast::checks::flake {
namespace {

using config::key;
using config::required;
using config::Type;
using config::Value;

constexpr int most_runs = 10'000'000;
constexpr int most_jobs = 256;

config::Keys quarantine_keys(Quarantined& entry) {
  return {required(key<Type::text>("test", entry.test, "a test's id, or a glob")),
          required(key<Type::date>("until", entry.until, "the last day, in UTC, on which it is excused")),
          required(key<Type::text>("reason", entry.reason, "what is known about it")),
          key<Type::fraction>("max_rate", entry.max_rate,
                              "it is not excused once its rate is shown to be above this"),
          key<Type::boolean>("mute", entry.mute,
                             "the test step also excuses it while it always fails on the base"),
          key<Type::text>("owner", entry.owner, "who is to fix it"),
          key<Type::text>("ticket", entry.ticket, "where that is tracked; reports link to a web address")};
}

void finish_quarantine_entry(Quarantined& entry, const Value& value) {
  entry.place = value.place();
  if (entry.max_rate && (*entry.max_rate <= 0 || *entry.max_rate > 1))
    value["max_rate"].error("max_rate must be above 0% and at most 100%");
}

config::Keys template_keys(Template& words) {
  return {
      key<Type::texts>("report", words.report,
                       "words that make it print a report, or write one to $HOLDFAST_REPORT"),
      key<Type::texts>(
          "select", words.select,
          "words that select tests: repeated for each with {name}, {class} or {id}, or once with {pattern}"),
      key<Type::texts>("shuffle", words.shuffle, "words that shuffle the tests by $HOLDFAST_SEED"),
      key<Type::texts>("twice", words.twice, "words that run each test two times in one process"),
      key<Type::texts>("shard", words.shard,
                       "words that run share number $HOLDFAST_SHARD of $HOLDFAST_SHARDS")};
}

config::Key runner_key(Spec& spec) {
  const auto read = [&spec](const Value& value) {
    if (!value.is_map()) return void(spec.runner = value.choice(runner_choices()).value_or(""));
    read_mapping(value, template_keys(spec.runner_template.emplace()));
    static const Regex placeholder(R"(\{(?:name|class|id|pattern)\})");
    if (value["select"] && !placeholder.found_in(join(spec.runner_template->select, " ")))
      value["select"].error("select must name the tests with {name}, {class}, {id} or {pattern}");
  };
  Template example;
  return {"runner", Type::mapping,    "the test runner, or none to go by exit status (default: detected)",
          read,     runner_choices(), template_keys(example)};
}

}  // namespace

config::Keys suite_keys(Spec& spec) {
  return config::joined(
      common_keys(spec.common),
      {runner_key(spec),
       key<Type::text>("report", spec.report,
                       "where the command writes its test reports, if not to $HOLDFAST_REPORT"),
       config::integer("min_tests", spec.min_tests, 1, static_cast<int>(testreports::case_limit),
                       "a run in which fewer tests ran is untrusted"),
       key<Type::boolean>("twice", spec.twice,
                          "also run tests two times in one process, where the runner can (default true)"),
       key<Type::text>("keep_logs", spec.keep_logs, "a folder for every run's output"),
       key<Type::text>("keep_samples", spec.keep_samples,
                       "a folder for one passing log, and three of each failure"),
       config::mappings("quarantine", spec.quarantine, quarantine_keys,
                        "flaky tests that still run and are reported, but do not fail the check",
                        finish_quarantine_entry)});
}

config::Keys FlakeCheck::keys() {
  const auto read_max_rate = [this](const Value& value) {
    const auto rate = value.fraction();
    if (!rate) return;
    if (*rate < 1e-6 || *rate >= 1)
      return value.error("the rate to rule out must be from 0.0001% to below 100%, such as 5%");
    spec.runs = runs_for_rate_ = std::max(2, stats::runs_to_bound(*rate));
  };
  const auto read_runs = [this](const Value& value) {
    spec.runs = std::max(value.integer(2, most_runs).value_or(2), runs_for_rate_);
  };
  const auto read_jobs = [this](const Value& value) {
    spec.jobs = value.integer(1, most_jobs).value_or(1);
    if (spec.jobs > 1 && !spec.report.empty())
      value.error("copies would overwrite each other's report: write it to $HOLDFAST_REPORT, and remove " +
                  spelled_key(spec.common, "report"));
  };
  const config::Keys new_tests{
      required(config::integer("runs", spec.new_test_runs, 1, most_runs, "how many extra runs"))};
  return config::joined(
      suite_keys(spec),
      {
          {"max_rate", Type::fraction, "make as many runs as it takes to show a failure rate below this",
           read_max_rate},
          {"runs", Type::integer, "how many runs (default 20)", read_runs, {}, {}, 2},
          {"jobs",
           Type::integer,
           "copies that run at once, each with its own TMPDIR (default 1)",
           read_jobs,
           {},
           {},
           1},
          key<Type::duration>("budget", spec.budget,
                              "start no run after this long; with runs left, the result is inconclusive"),
          key<Type::boolean>("shuffle", spec.shuffle,
                             "run the tests in a new order each time (default: where a seed can replay it)"),
          config::mapping("new_tests", new_tests, "extra runs for the tests that the change adds or edits"),
      });
}

std::vector<Tightened::Key> tighten(Spec& spec, const Spec& base) {
  if (spec.min_tests >= base.min_tests) return {};
  spec.min_tests = base.min_tests;
  return {{"min_tests", &rules::too_few_tests}};
}

Tightened FlakeCheck::held_to(const Check& base) const {
  auto tight = std::make_unique<FlakeCheck>(spec);
  auto restored = tighten(tight->spec, static_cast<const FlakeCheck&>(base).spec);
  return {std::move(tight), std::move(restored)};
}

Traits suite_traits(const Spec& spec, std::string_view kind) {
  Traits traits{.divisible = true, .own_folders = {spec.keep_logs, spec.keep_samples}};
  for (const auto& entry : spec.quarantine)
    traits.quarantine.push_back({spec.common.name, entry.test, entry.max_rate, entry.place, entry.until,
                                 entry.owner, entry.reason, entry.mute});
  traits.explain = [&spec](Context& context, const std::string& subject, Seconds budget) {
    const why::Question question{subject, budget, why::variables_of_this_machine(context.runner),
                                 std::filesystem::current_path()};
    return why::describe(spec, why::collect(spec, context, question));
  };
  traits.prove = {{report::ClaimKind::fix, std::bind_front(prove_fix, std::cref(spec), kind)},
                  {report::ClaimKind::stable, std::bind_front(prove_stable, std::cref(spec), kind)}};
  return traits;
}

report::CheckResult FlakeCheck::run(Context& context) const {
  const Observations seen = collect(spec, context);
  report::CheckResult result = report_on(spec, seen);
  if (context.shard.count > 1) result.observations = write_rows(spec, seen);
  return result;
}

report::CheckResult pool(const std::vector<report::CheckResult>& parts) {
  Spec spec;
  auto shares = read_rows<Observations>(parts, spec, spec.common);
  Tally whole(shares.front());
  for (std::size_t shard = 1; shard < shares.size(); ++shard) whole.merge(shares[shard]);
  return report_on(spec, shares.front());
}

}  // namespace holdfast::checks::flake
