#pragma once
// The words for a Judgement, and for what collecting found.

#include "engine/bench/judge/judge.hpp"
#include "engine/bench/measure/sampler.hpp"

namespace holdfast::checks::bench {

/// The report's entry for the check.
report::CheckResult describe(const Spec& spec, const Observations& seen, const Judgement& judged);
/// Judges, and words the judgement.
inline report::CheckResult report_on(const Spec& spec, const Observations& seen) {
  return describe(spec, seen, judge(spec, seen));
}

report::Finding describe_number(const Spec& spec, const Observations& seen,
                                const Judgement::Finding& finding);
/// The summary of a check whose numbers tell how it went. None if a finding tells it better.
std::optional<std::string> summarise_numbers(const report::CheckResult& result);
/// Notes on how the runs were made, none of which changes the verdict.
void describe_circumstances(const Spec& spec, const Observations& seen, report::CheckResult& result);

/// "varies from 30 ms to 45 ms: a spread of 40%, above the tolerance of 10%"
std::string describe_instability(const report::Number& number, double tolerance);
/// These digits with the unit of the rule's quote.
std::string as_quoted(const NumberRule& hold, const std::string& digits);
inline std::string written(const numbers::Quantity& quantity) {
  return numbers::format_quantity(quantity.value, quantity.unit);
}
/// Run 0 is a warm-up.
CollectionError failed_run(const Spec& spec, Role role, int number, const Sample& sample);

}  // namespace holdfast::checks::bench
