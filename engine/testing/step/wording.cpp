// The words for a Judgement.
#include "engine/testing/hunt/wording.hpp"

#include <array>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/run/rules.hpp"
#include "engine/testing/step/judge.hpp"
#include "engine/testing/step/rules.hpp"

namespace holdfast::checks::step {
namespace {

std::string out_of(int count, int runs) { return fmt::format("{} of {}", count, runs); }

std::string raise_the_budget(const Spec& spec) {
  return fmt::format("raise {} above {}", spelled_key(spec.suite.common, "budget"),
                     format_duration(spec.budget()));
}

const flake::TestTally& tally_of(const Followed& test, const Observations& seen) {
  for (const auto& tally : seen.head.tests) {
    if (tally.name.id == test.name.id && !tally.failures.empty()) return tally;
  }
  throw Error("a shard's observations are damaged: a test that failed is missing");
}

struct TestDescriber {
  const Spec& spec;
  const Observations& seen;
  const Followed& test;
  const Assessment& found;
  const std::vector<std::string>& others_alike;

  std::string company() const {
    if (found.setting != Setting::with_edited) {
      return std::array{"in the suite", "alone", "", "when shuffled",
                        "when it runs a second time in one process"}
          .at(static_cast<std::size_t>(found.setting));
    }
    std::vector<std::string> others;
    for (const auto& other : seen.followed) {
      if (&other != &test && is_repeated(other.edit)) others.push_back(other.name.id);
    }
    return "in a run with " + join_some(others, 3);
  }

  std::string behaviour(const flake::TestTally& tally) const {
    const int failed = tally.failed;
    const Attempts& there = test.at(Side::head, found.setting);
    if (found.manner == Manner::always)
      return failed == 1 ? "failed" : fmt::format("fails every time ({})", out_of(failed, failed));
    if (found.manner == Manner::flaky) {
      const bool needs_setting =
          found.setting > Setting::alone && test.at(Side::head, Setting::alone).passed >= 10;
      return needs_setting
                 ? fmt::format("is flaky {} (failed {})", company(), out_of(there.failed, there.runs()))
                 : fmt::format("is flaky (failed {})", out_of(failed, failed + tally.passed));
    }
    const std::string_view otherwise = fails_in_suite(test)              ? " but passes alone"
                                       : found.setting == Setting::twice ? ""
                                                                         : " but passes in the suite";
    return fmt::format("fails {} ({}){}", company(), out_of(there.failed, there.runs()), otherwise);
  }

  std::string unsettled() const {
    const int runs = test.runs(Side::base), failed = test.total(Side::base, &Attempts::failed);
    if (runs == 0 && !seen.base_problem.empty())
      return seen.knows_change ? "the base could not be asked" : "there is no base to ask";
    if (runs == 0)
      return test.total(Side::base, &Attempts::absent) > 0 ? "has another name on the base"
             : !found.needs.empty()                        ? "the budget ended before the base was asked"
                                                           : "does not run on the base";
    return fmt::format("{} on the base did not settle why ({} failed)", plural(runs, "run"),
                       failed == 0 ? "none" : std::to_string(failed));
  }

  std::string ground() const {
    const Attempts& base = test.at(Side::base, found.base_setting);
    const std::string failures = out_of(test.total(Side::base, &Attempts::failed), test.runs(Side::base));
    switch (found.ground) {
      case BlameReason::added:
        return "this change added it";
      case BlameReason::edited:
        return "this change edited it";
      case BlameReason::absent_on_base:
        return "is new";
      case BlameReason::passes_on_base:
        return fmt::format("passes on the base ({})", out_of(base.passed, base.runs()));
      case BlameReason::flakier:
        return fmt::format("clearly did better on the base (failed {})", out_of(base.failed, base.runs()));
      case BlameReason::fails_on_base:
        if (test.total(Side::base, &Attempts::failed) == 0)
          return "another of its cases fails the same way on the base";
        return fmt::format("fails the same way on the base ({}), so this change did not do it", failures);
      case BlameReason::in_history:
        return fmt::format("failed the same way on the default branch on {}",
                           format_date(test.last_flaked.value_or(Date{})));
      case BlameReason::fails_otherwise_on_base:
        return fmt::format("fails in another way on the base ({})", failures);
      case BlameReason::crashed:
        return "a crash or a timeout is never excused";
      case BlameReason::not_shown:
        break;
    }
    return unsettled();
  }

  std::string advice(const report::Rule* rule) const {
    if (rule == &flake::rules::quarantined || rule == &flake::rules::failing_test) return "";
    if (rule == &flake::rules::second_run) return std::string(flake::second_run_advice);
    if (rule == &rules::already_failing)
      return "fix it on the base branch, or here: the suite cannot pass until then";
    if (rule == &flake::rules::unproven) return raise_the_budget(spec);
    return "find the cause: " + flake::why_command(spec.suite, test.name.id);
  }

  report::Finding finding(const report::Rule* rule, const flake::TestTally& tally) const {
    const flake::Occurrence& failure = flake::commonest_failure(tally);
    const bool is_excused = found.excuse.holds();
    report::Finding text{
        .message = fmt::format("{} {}, and {}", test.name.id, behaviour(tally),
                               is_excused ? flake::excuse_in_words(found.excuse) : ground()),
        .place = tally.place.line > 0 || test.declared.file.empty() ? tally.place : test.declared,
        .subject = test.name.id,
        .next = advice(rule),
        .link = flake::link_of(found.excuse.entry)};
    if (!others_alike.empty()) {
      text.message += fmt::format("; the same goes for {}: {}",
                                  plural(std::ssize(others_alike), "other test"), join_some(others_alike, 2));
    }
    if (is_excused) return text;
    if (found.excuse.entry != nullptr) text.message += "; " + flake::excuse_in_words(found.excuse);
    text.detail = rule == &rules::known_flake || failure.detail.empty()
                      ? failure.message + "\n"
                      : flake::first_lines(failure.detail, 12);
    if (found.excuse.entry != nullptr || tally.crashed) return text;
    const char* purpose = rule != &rules::known_flake               ? "To keep merging meanwhile"
                          : found.ground == BlameReason::in_history ? "To track it"
                                                                    : "To excuse it without asking the base";
    if (rule == &rules::already_failing && tally.passed == 0)
      flake::offer_quarantine(text, tally, seen.head.today, purpose);
    if (found.manner == Manner::flaky)
      flake::offer_quarantine(text, tally, seen.head.today, purpose, function_of(test.name.id).size());
    return text;
  }
};

report::Finding describe_dropped(const Spec& spec, const std::vector<const ChangedTest*>& tests,
                                 bool is_refused) {
  constexpr std::size_t most_entries = 5;
  std::array<std::vector<std::string>, 2> ids;
  std::vector<std::string> parts, entries;
  report::Finding text{.place = tests.front()->place};
  for (const auto* test : tests) {
    ids.at(test->change == report::TestChange::removed ? 0 : 1).push_back(test->id);
    if (is_refused) text.entries.push_back({.list = "accept", .test = test->id});
    if (tests.size() > 3 || !test->accepted_for.empty())
      text.detail += test->id + (test->accepted_for.empty() ? "" : ": " + test->accepted_for) + "\n";
  }
  for (const auto& [verb, named] : {std::pair("removes", ids[0]), std::pair("switches off", ids[1])}) {
    if (!named.empty())
      parts.push_back(fmt::format("{} {}: {}", verb, plural(std::ssize(named), "test"), join_some(named, 3)));
  }
  text.message = "this change " + join(parts, "; and ");
  // A removed test's file may be gone.
  if (text.place.line == 0) text.place = {};
  if (text.entries.size() > most_entries) text.entries = {{.list = "accept", .test = "*"}};
  for (const auto& entry : text.entries)
    entries.push_back(fmt::format("{{ test: {}, reason: say why }}", dump_json(entry.test, -1)));
  if (is_refused) {
    text.next = spec.suite.common.configured
                    ? fmt::format("put them back, or add to the check `accept: [{}]`", join(entries, ", "))
                    : "put them back, or run without --protect-tests";
  }
  return text;
}

}  // namespace

report::Finding describe(const Spec& spec, const Observations& seen, const Judgement::Finding& finding) {
  const auto& [rule, evidence] = finding;
  if (evidence.test != nullptr)
    return TestDescriber{spec, seen, *evidence.test->followed, *evidence.test, evidence.ids}.finding(
        rule, tally_of(*evidence.test->followed, seen));
  if (!evidence.dropped.empty())
    return describe_dropped(spec, evidence.dropped, rule == &rules::protected_tests);
  if (rule == &rules::protection_unknown) {
    return {.message = "tests are protected, but it is not known which the base has" +
                       (seen.base_problem.empty() ? "" : ": " + with_log(seen.base_problem).message),
            .next = "give it a base, and a runner that reports single tests"};
  }
  const std::string ids = join_some(evidence.ids, 5);
  if (rule == &rules::too_few_repeats) {
    return {.message = fmt::format(
                "the budget ended before these new or edited tests had their extra runs: {}", ids),
            .next = raise_the_budget(spec) + ", or ask for fewer runs of new tests"};
  }
  if (rule == &rules::failed_later)
    return {.message =
                "passed in the first run and failed in a later one, which was not looked into: " + ids};
  if (rule == &rules::untraced)
    return {.message =
                "new or edited in the source, but not among the reported tests, so not repeated: " + ids};
  if (rule == &rules::change_unknown)
    return with_log("new and edited tests were not repeated, because " + seen.base_problem);
  if (rule == &rules::base_unusable) return with_log(seen.base_problem);
  if (rule == &side_rules::same_file || rule == &side_rules::shared_environment)
    return {.message = seen.base_problem, .next = seen.cure};
  return {.message = "an excused failure may hide another, since the whole command has not passed",
          .next = "fix or skip the flaky test, or " + raise_the_budget(spec)};
}

}  // namespace holdfast::checks::step
