// `holdfast prove faster`: a comparison whose threshold is below zero.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/bench/focus.hpp"
#include "engine/bench/measure/collect.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/bench/rules.hpp"
#include "engine/report/writers/wording.hpp"

namespace holdfast::checks::bench {
namespace {

/// One build's layout has been seen to make less of a difference than this.
constexpr double beyond_layout = 0.2;

/// The check's own rules stay, for all numbers but those claimed.
Spec with_claim(Spec spec, const Claim& claim) {
  spec = focused(std::move(spec), {.threshold = Focus::Threshold::regress});
  for (auto& hold : spec.holds) hold.rule_out.reset();
  if (spec.holds.empty())
    spec.holds.push_back({.key = "*", .place = spec.common.place, .regress = {{5, "%"}}});
  const std::string glob = claim.subjects.empty() ? spec.holds.front().key : claim.subjects.front();
  const auto own = std::ranges::find_if(spec.holds, [&](const NumberRule& hold) {
    return hold.regress && (hold.key == glob || glob_match(hold.key, glob));
  });
  NumberRule claimed = own == spec.holds.end() ? NumberRule{.place = spec.common.place} : *own;
  const bool has_threshold = claimed.regress && claimed.regress->unit == "%" && claimed.regress->value > 0;
  claimed.regress = {claim.by ? -100 * *claim.by : has_threshold ? -claimed.regress->value : -5, "%"};
  claimed.key = glob;
  std::erase_if(spec.holds, [&](const NumberRule& hold) { return hold.key == glob; });
  for (auto& hold : spec.holds) hold.waived.push_back(glob);
  spec.holds.push_back(std::move(claimed));
  spec.budget = claim.budget.value_or(spec.budget);
  return spec;
}

bool has_one_layout(const Spec& spec, const Context& context, const Observations& seen,
                    const Target& target) {
  if (seen.schedule) return target.paired->is_linked && !target.method.relinked;
  static const Regex anything(".");
  return target.is_speed &&
         std::ranges::any_of(files_named_by(command_for(spec.common, context.tree)), [&](const auto& file) {
           return file.native().starts_with(context.top.native()) && !text_in_program(file, anything).empty();
         });
}

std::string move_of(const Target& target, const report::Comparison& comparison) {
  if (comparison.low != comparison.high) return writers::wording::interval(comparison, target.is_speed);
  return comparison.change == 0 ? "the same" : writers::wording::change(comparison.change, target.is_speed);
}

/// Both ends are rounded towards no change.
std::string gain_of(const Target& target, const report::Comparison& comparison) {
  const auto [least, most] =
      std::pair(std::floor(-100 * comparison.high.value_or(-comparison.threshold) + 1e-9),
                std::floor(-100 * comparison.low.value_or(0) + 1e-9));
  const char* word = target.is_speed ? "faster" : "better";
  if (least < 1) return fmt::format("at least {} {}", percent(comparison.threshold), word);
  return most > least ? fmt::format("{}% to {}% {}", least, most, word) : fmt::format("{}% {}", least, word);
}

}  // namespace

report::CheckResult BenchCheck::prove_faster(Context& context, const Claim& claim) const {
  Spec compared = with_claim(spec, claim);
  const Apparatus apparatus = apparatus_of(context, spec.common);
  const Words least = joined({spec.overlay, claim.overlay, apparatus.benchmarks, apparatus.settings});
  compared.overlay = joined({least, apparatus.tests});
  const NumberRule& claimed = compared.holds.back();
  const std::string wanted = percent(-claimed.regress->value / 100);
  Observations seen = collect(compared, context);
  Judgement judged = judge(compared, seen);
  // A test's file may hold a benchmark's helper, but may also need names that the base lacks.
  if (compared.overlay != least &&
      std::ranges::none_of(judged.numbers, [](const auto& each) { return each.comparison.has_value(); })) {
    compared.overlay = least;
    seen = collect(compared, context);
    judged = judge(compared, seen);
  }

  Words shown, refuted, open;
  for (const auto& target : judged.targets) {
    if (target.hold != &claimed) continue;
    report::Number& number = *std::ranges::find(judged.numbers, target.series->name(), &report::Number::name);
    if (!number.comparison) {
      open.push_back(number.name + " was not compared with the base");
      continue;
    }
    report::Comparison& comparison = *number.comparison;
    comparison.threshold = -comparison.threshold;
    const std::string seen_as = fmt::format("{} is {}", number.name, move_of(target, comparison));
    if (number.verdict == report::Verdict::broken) {
      refuted.push_back(seen_as);
      number.verdict = report::Verdict::held;
    } else if (number.verdict != report::Verdict::held) {
      open.push_back(seen_as);
    } else if (has_one_layout(compared, context, seen, target) && comparison.high > -beyond_layout) {
      open.push_back(seen_as + " in one code layout, which can do as much by chance");
    } else {
      shown.push_back(fmt::format("{} is {}", number.name, gain_of(target, comparison)));
    }
  }
  std::erase_if(judged.findings, [&](const Judgement::Finding& each) {
    return each.evidence.hold == &claimed && each.evidence.comparison;
  });
  report::CheckResult result = describe(compared, seen, judged);
  for (auto& number : result.numbers) number.promise.clear();

  Proof proof{&claim_rules::shown, join_some(shown, 3)};
  if (!refuted.empty()) {
    proof = {&claim_rules::refuted, fmt::format("{}, and not {} better", join_some(refuted, 3), wanted), "",
             "name the numbers that it makes better, or claim less with --by"};
  } else if (result.verdict == report::Verdict::broken) {
    proof = {&claim_rules::refuted, "another number regressed: " + result.summary, "", result.next};
  } else if (result.verdict == report::Verdict::untrusted) {
    proof = {.sentence = result.summary, .next = result.next, .is_a_finding = true};
  } else if (!open.empty() || shown.empty()) {
    proof = {.sentence = fmt::format("{} better is not shown: {}", wanted, join_some(open, 3)),
             .next = "raise --budget, or claim less with --by"};
  }
  conclude(result, claim, claimed.key, proof, apparatus);
  return result;
}

}  // namespace holdfast::checks::bench
