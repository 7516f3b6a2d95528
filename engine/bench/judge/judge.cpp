#include "engine/bench/judge/judge.hpp"

#include <algorithm>
#include <span>

#include "engine/bench/judge/stages.hpp"
#include "engine/bench/rules.hpp"

namespace holdfast::checks::bench {
namespace {

using report::Verdict;

constexpr std::size_t most_unstable_findings = 1000;

std::vector<report::Number> measure_numbers(const Spec& spec, const Observations& seen) {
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

std::optional<stats::Stability> classify_planted(std::initializer_list<int> values, double tolerance) {
  Side side;
  for (const int value : values) {
    const std::string output = "planted: " + std::to_string(value) + " ms\n";
    for (const auto& reading : numbers::extract({{"stdout", output}}, {}).readings) side.add(reading);
    side.end_run();
  }
  const Series* series = side.find("planted");
  if (series == nullptr || series->first_missed != 0) return std::nullopt;
  return stats::classify(stats::summarise(series->values), tolerance);
}

/// For a check that has no rules: does every number repeat?
void judge_repetition(const Spec& spec, const Observations& seen, Judgement& judged) {
  if (seen.shape_change) {
    // Numbers that may have been paired wrongly are worse than none.
    judged.numbers.clear();
    return judged.raise(rules::shape_changed, {});
  }
  judge_unread_lines(spec, seen, true, judged);
  judge_commas(seen, nullptr, *std::ranges::max_element(seen.head.series(), {}, &Series::ambiguity), judged);
  if (judged.verdict() == Verdict::untrusted) return;

  std::vector<const report::Number*> unstable;
  for (auto& number : judged.numbers) {
    if (!number.is_constant()) number.verdict = number.is_unstable() ? Verdict::broken : Verdict::held;
    if (number.is_unstable()) unstable.push_back(&number);
  }
  std::stable_sort(unstable.begin(), unstable.end(), [](const auto* a, const auto* b) {
    return b->spread && (!a->spread || *a->spread > *b->spread);
  });
  unstable.resize(std::min(unstable.size(), most_unstable_findings));
  for (const auto* number : unstable)
    judged.raise(rules::unstable_number, {.series = seen.head.find(number->name), .number = number});
}

}  // namespace

void judge_unread_lines(const Spec& spec, const Observations& seen, bool all_count, Judgement& judged) {
  if (!seen.unread.empty()) judged.raise(all_count ? rules::row_unread : rules::row_passed_over, {});
  // The base's output cannot be mended, and a number that it hides is reported as not compared.
  if (!seen.unread_in_base.empty())
    judged.raise(all_count && !spec.rival.empty() ? rules::row_unread : rules::row_passed_over,
                 {.reason = Reason::in_base});
  if (!seen.read_as_text.empty()) judged.raise(rules::read_as_text, {});
}

void judge_commas(const Observations& seen, const NumberRule* hold, const Series& series, Judgement& judged) {
  if (series.ambiguity == numbers::Ambiguity::list)
    judged.raise(rules::commas_assumed, {hold, &series, Reason::list});
  // A count such as 1,500 is seldom meant otherwise, unless something shows it.
  const bool is_count = series.unit().empty() || numbers::convert(1, series.unit(), "B") == 1;
  if (series.ambiguity == numbers::Ambiguity::decimal_comma && (!is_count || seen.may_have_decimal_comma))
    judged.raise(seen.may_have_decimal_comma ? rules::decimal_mark_unknown : rules::commas_assumed,
                 {hold, &series});
}

Judgement judge(const Spec& spec, const Observations& seen) {
  Judgement judged;
  if (seen.collection_error) {
    judged.raise(*seen.collection_error->rule, {.reason = Reason::collecting_failed});
  } else if (seen.least_budget) {
    judged.raise(rules::budget_too_small, {.reason = Reason::refused});
  } else {
    // These show that the check can go red and can go green.
    const Controls controls{classify_planted({100, 150, 100}, spec.tolerance),
                            classify_planted({100, 100, 100}, spec.tolerance)};
    const std::array passed{controls.moved == stats::Stability::unstable,
                            controls.still == stats::Stability::constant, !seen.head.series().empty()};
    for (std::size_t control = 0; control < passed.size(); ++control) {
      if (!passed.at(control)) judged.raise(rules::control_failed, {.count = control});
    }
    if (judged.findings.empty() && !spec.holds.empty()) judged = find_targets(spec, seen);
    judged.controls = controls;
  }
  judged.numbers = measure_numbers(spec, seen);
  if (judged.verdict() >= Verdict::untrusted) {
    judged.targets.clear();
  } else {
    spec.holds.empty() ? judge_repetition(spec, seen, judged) : judge_targets(spec, seen, judged);
  }
  return judged;
}

}  // namespace holdfast::checks::bench
