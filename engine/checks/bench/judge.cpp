#include <holdfast/checks/bench/judge.hpp>

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/bench/controls.hpp>
#include <holdfast/checks/bench/doubts.hpp>
#include <holdfast/checks/bench/placement.hpp>
#include <holdfast/checks/bench/promises.hpp>
#include <holdfast/checks/bench/repetition.hpp>
#include <holdfast/checks/bench/rules.hpp>
#include <holdfast/checks/bench/wording.hpp>
#include <holdfast/checks/context.hpp>
#include <holdfast/checks/failure.hpp>
#include <holdfast/report/changes.hpp>
#include <holdfast/stats/summary.hpp>

namespace holdfast::checks::bench {
namespace {

using report::Verdict;

std::vector<report::Number> describe_numbers(const Spec& spec, const Observations& seen) {
  const Side& side = seen.head;
  std::vector<report::Number> numbers;
  numbers.reserve(side.series().size());
  for (const auto& series : side.series()) {
    auto values = values_apart(seen, series);
    if (values.empty() || !is_ours(seen, series)) continue;
    const auto all = stats::summarise(values);
    const auto runs = static_cast<std::size_t>(spec.runs);
    const auto first = values.size() <= runs ? all : stats::summarise(std::span(values).first(runs));
    auto stability = stats::classify(first, spec.tolerance);
    if (stability == stats::Stability::constant && series.last_digits_differ)
      stability = stats::Stability::stable;
    numbers.push_back({.name = series.name(),
                       .unit = series.unit(),
                       .median = all.median,
                       .min = all.min,
                       .max = all.max,
                       .spread = first.spread,
                       .stability = std::string(stats::name_of(stability)),
                       .samples = std::move(values),
                       .stream = series.first.stream,
                       .line = series.first.line});
  }
  return numbers;
}

void add_circumstances(const Spec& spec, const Observations& seen, report::Check& result) {
  if (!spec.rival.empty()) result.facts.push_back({"compared with", shell_join(spec.rival)});
  if (!seen.base_commit.empty()) result.facts.push_back({"base", short_commit(seen.base_commit)});
  if (!seen.base_commit.empty() && !spec.overlay.empty())
    result.facts.push_back({"base takes from head", join_some(spec.overlay, 5)});
  if (!seen.stale_reports.empty())
    result.facts.push_back({"stale, not read", join_some(seen.stale_reports, 3)});
  if (spec.compares()) result.facts.push_back({"seed", std::to_string(seen.seed)});
  describe_schedule(spec, seen, result);
  if (!seen.format.empty() && seen.format != "text" && seen.format != "json" &&
      !(seen.schedule && seen.schedule->harness == seen.format))
    result.facts.push_back({"read as", seen.format});
  if (!seen.counted_by.empty()) result.facts.push_back({"instructions", "counted by " + seen.counted_by});
  if (!seen.ignored.empty() && !spec.holds.empty())
    result.facts.push_back({"ignored", plural(seen.ignored.size(), "number")});
  std::vector<std::string> exits;
  for (const auto& [status, count] : seen.failing_exits)
    exits.push_back(fmt::format("{} in {} of {} runs", status, count, seen.head.runs()));
  if (!exits.empty()) {
    result.facts.push_back({"THE COMMAND FAILED", join(exits, ", ")});
    result.raise(
        rules::nonzero_exit,
        fmt::format("the command failed ({}); only whether its numbers repeat is judged", join(exits, ", ")));
  }
  if (seen.left_pipe_open)
    result.raise(rules::background_process, "a run left a process behind that held its output open");
}

/// Returns whether they passed.
bool apply_controls(const Spec& spec, const Observations& seen, report::Check& result) {
  result.controls = run_controls(spec, seen);
  for (const auto& control : result.controls) {
    if (control.passed) continue;
    auto& finding = result.raise(rules::control_failed,
                                 fmt::format("the control \"{}\" failed: {}", control.name, control.detail));
    finding.subject = control.name;
    if (&control == &result.controls.back()) {
      finding.detail = seen.underivable.empty() ? seen.last_output : seen.underivable.begin()->second;
      result.next =
          fmt::format("check that the command prints its numbers, and that {}, {} and {} leave some",
                      setting(spec, "from"), setting(spec, "drop"), setting(spec, "ignore"));
    } else {
      result.next = spec.tolerance >= 0.5 ? fmt::format("set {} below 50%", setting(spec, "tolerance"))
                                          : "this build of holdfast is faulty: run `holdfast canary`";
    }
  }
  return result.verdict == Verdict::held;
}

/// What held, in a few words.
std::string summarise_held(const report::Check& result) {
  std::vector<std::string> parts;
  for (const auto& number : result.numbers) {
    if (!number.verdict) continue;
    const std::string seen = number.comparison
                                 ? fmt::format("{}{}", number.comparison->change >= 0 ? "+" : "",
                                               percent(number.comparison->change))
                                 : numbers::format_quantity(number.median, number.unit);
    parts.push_back(fmt::format("{} {} ({})", number.name, seen, number.promise));
  }
  return join_some(parts, 2);
}

bool leaves_doubt(const report::Finding& finding) {
  return finding.rule == rules::undecided.id || finding.rule == rules::base_unmeasured.id ||
         finding.rule == rules::number_unpaired.id || finding.rule == rules::quote_unstable.id;
}

std::string result_word(const Spec& spec, const report::Finding* gravest) {
  if (gravest == nullptr) return spec.holds.empty() ? "STABLE" : "HELD";
  if (gravest->rule == rules::shape_changed.id) return "SHAPE-CHANGED";
  if (gravest->rule == rules::regression.id) return "REGRESSED";
  if (gravest->rule == rules::limit_exceeded.id) return "BEYOND-LIMIT";
  if (gravest->rule == rules::stale_quote.id) return "STALE";
  if (gravest->rule == rules::unstable_number.id || gravest->rule == rules::spread_exceeded.id)
    return "UNSTABLE";
  return leaves_doubt(*gravest) ? "INCONCLUSIVE" : "UNTRUSTED";
}

/// The first of the findings that gave the check its verdict; null if it held.
report::Finding* gravest_finding(const Spec& spec, report::Check& result) {
  for (auto& finding : result.findings) {
    const bool decisive =
        result.verdict == Verdict::inconclusive
            ? leaves_doubt(finding)
            : finding.level == report::Level::error &&
                  (result.verdict == Verdict::broken) == (result_word(spec, &finding) != "UNTRUSTED");
    if (decisive) return &finding;
  }
  return nullptr;
}

void conclude(const Spec& spec, const Observations& seen, report::Check& result) {
  report::Finding* gravest = gravest_finding(spec, result);
  result.result = result_word(spec, gravest);
  if (result.summary.empty())
    result.summary = summarise_numbers(result).value_or(gravest != nullptr ? gravest->message : "");
  if (gravest == nullptr || !result.next.empty()) return;
  result.next = gravest->next;
  if (gravest->rule != rules::regression.id) return;
  if (spec.common.configured && seen.only_uncommitted) {
    result.next = "look for the cause in `git diff HEAD`, or add an `accept` entry if it is deliberate";
    return;
  }
  result.next = spec.common.configured ? fmt::format(
                                             "find the commit with `holdfast bisect {} --good {}`, or add an "
                                             "`accept` entry if it is deliberate",
                                             shell_quote(spec.common.name), short_commit(seen.base_commit))
                                       : "profile both sides; --html FILE shows every pair";
}

}  // namespace

std::optional<std::string> summarise_numbers(const report::Check& result) {
  const auto compared = std::count_if(result.numbers.begin(), result.numbers.end(),
                                      [](const auto& number) { return number.comparison.has_value(); });
  const bool tally_tells_all =
      std::all_of(result.findings.begin(), result.findings.end(), [](const auto& finding) {
        return finding.level == report::Level::error
                   ? finding.rule == rules::regression.id || finding.rule == rules::not_ruled_out.id
                   : finding.rule == rules::undecided.id || !leaves_doubt(finding);
      });
  if (compared > 2 && tally_tells_all) return report::headline(result);
  return result.verdict == Verdict::held ? std::optional(summarise_held(result)) : std::nullopt;
}

bool settled(const Spec& spec, const Observations& seen) { return assess(spec, seen).doubts.empty(); }

report::Check judge(const Spec& spec, const Observations& seen) {
  report::Check result = blank_result(spec.common, "bench");
  result.runs = spec.common.run.empty() ? 0 : seen.head.runs() + seen.base.runs();
  result.seed = seen.seed;
  result.numbers = describe_numbers(spec, seen);
  add_circumstances(spec, seen, result);
  if (seen.mishap) {
    raise_with_log(result, *seen.mishap->rule, seen.mishap->text);
    result.next = seen.mishap->next;
  } else if (seen.least_budget) {
    raise_refused_budget(spec, seen, result);
  } else if (!apply_controls(spec, seen, result)) {
    result.summary = result.controls.back().passed ? "a control failed"
                     : seen.underivable.empty()    ? "0 numbers found"
                                                   : seen.underivable.begin()->second;
  } else if (spec.holds.empty()) {
    judge_repetition(spec, seen, result);
  } else if (const auto targets = find_targets(spec, seen, result); result.verdict < Verdict::untrusted) {
    judge_promises(spec, seen, targets, result);
  }
  conclude(spec, seen, result);
  return result;
}

}  // namespace holdfast::checks::bench
