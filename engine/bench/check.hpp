#pragma once

#include "engine/bench/observations.hpp"
#include "engine/checks/check.hpp"
#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

class BenchCheck : public Check {
 public:
  explicit BenchCheck(Spec given = {}) : spec(std::move(given)) {}

  std::string_view kind() const override { return "bench"; }
  const CheckConfig& common() const override { return spec.common; }
  report::CheckResult run(Context& context) const override;
  config::Keys keys() override;
  bool add_quote(const numbers::Quote& quote, const std::string& doc, const Place& place) override;
  Tightened held_to(const Check& base) const override;
  std::vector<config::Problem> problems() const override;
  Traits traits() const override;
  TrialMethod trial_method() const override;

  /// Measures the quoted numbers, and rewrites the digits of those that repeat.
  report::CheckResult update(Context& context) const;
  /// Compares the tree with itself, and gives the smallest thresholds that the budget decides on this
  /// machine.
  report::CheckResult calibrate(Context& context) const;
  report::CheckResult explain(Context& context, const std::string& number, Seconds budget) const;
  report::CheckResult prove_faster(Context& context, const Claim& claim) const;
  bool may_divide(const Tree& tree) const;

  Spec spec;
  /// The base's `since` and `drift` rules, if head has moved the one.
  std::optional<Spec> inherited_drift;
};

/// The keys of one entry of `hold`.
config::Keys rule_keys(NumberRule& rule);

/// For report::CheckResult::observations: the numbers that the shards must judge between them.
std::string numbers_to_judge(const Spec& spec, const Observations& seen);
/// Joins the shards' parts of a suite.
report::CheckResult pool(const std::vector<report::CheckResult>& parts);

}  // namespace holdfast::checks::bench
