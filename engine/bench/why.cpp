// `holdfast why` on a benchmark: it measures one number against the base, and profiles it.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/bench/focus.hpp"
#include "engine/bench/measure/collect.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"
#include "engine/profile/explain.hpp"
#include "engine/profile/rules.hpp"

namespace holdfast::checks::bench {
namespace {

/// Compares the number if one is named, and else all that the rules judge, by 5% where they do not say.
Spec only_compared(Spec spec, const std::string& number) {
  spec.sole_benchmark = number;
  const auto fits = [&](const NumberRule& hold) {
    return hold.key == number || glob_match(hold.key, number);
  };
  if (spec.holds.empty() || (!number.empty() && std::ranges::none_of(spec.holds, fits)))
    spec.holds.push_back({.key = number.empty() ? "*" : number, .place = spec.common.place});
  Focus focus{.threshold = Focus::Threshold::regress, .number = number};
  for (std::size_t index = 0; index < spec.holds.size(); ++index) {
    NumberRule& hold = spec.holds[index];
    if (!number.empty() && fits(hold)) focus.rule = index;
    if (!hold.regress && (!number.empty() || hold.has_rule() || !hold.defines_number()))
      hold.regress = {5, "%"};
  }
  return focused(std::move(spec), focus);
}

}  // namespace

report::CheckResult BenchCheck::explain(Context& context, const std::string& number, Seconds budget) const {
  const Seconds start = context.runner.now();
  Spec compared = only_compared(spec, number);
  // Profiling gets the rest, and never less than in a check.
  compared.budget = std::max(budget - profile::time_to_explain, budget / 2);
  const Observations seen = collect(compared, context);
  const Judgement judged = judge(compared, seen);
  report::CheckResult measured = describe(compared, seen, judged);
  if (judged.targets.empty()) return measured;
  const auto subjects = profile::subjects_of(seen, judged, false);
  if (subjects.empty()) throw Error("a profile explains times and rates, and none was compared");
  const auto explanations = profile::explain(
      compared, context, subjects, std::max(start + budget - context.runner.now(), profile::time_to_explain));

  report::CheckResult result = blank_result(spec.common, kind());
  std::tie(result.runs, result.seed, result.numbers, result.facts) =
      std::tie(measured.runs, measured.seed, measured.numbers, measured.facts);
  std::erase_if(result.numbers, [](const report::Number& each) { return !each.comparison; });
  profile::describe(explanations, result);
  if (explanations.empty()) return result;
  const auto& first = explanations.front().comparison;
  result.summary = result.findings.front().message;
  // What `check` would fail on is only noted here.
  auto place = result.findings.begin();
  for (auto& finding : measured.findings) {
    finding.level = report::Level::note;
    if (finding.is(rules::regression)) place = result.findings.insert(place, std::move(finding)) + 1;
  }
  if (!first && !subjects[0].slowdown.is_waiting()) {
    result.raise(profile::rules::no_explanation, "no profile could be made");
    result.result = "UNTRUSTED";
    result.next = "put right what the note says, and run it again";
  } else if (first && first->blames_change()) {
    result.result = "EXPLAINED";
    result.next = fmt::format("read {}:{}; the HTML report has the flame graph",
                              first->culprit->blamed_line->file, first->culprit->blamed_line->line);
  } else if (subjects[0].slowdown.is_shown) {
    result.result = "UNEXPLAINED";
    result.next = "read the change with that in mind; the HTML report has the flame graph";
  } else if (measured.verdict == report::Verdict::held) {
    result.result = "NO-REGRESSION";
    result.next = "if the slowdown is older than the base, give an older --base";
  } else {
    result.raise(profile::rules::slowdown_undecided, "a slowdown was neither shown nor ruled out");
    result.result = "INCONCLUSIVE";
    result.next = "raise --budget, or use a quieter machine";
  }
  return result;
}

}  // namespace holdfast::checks::bench
