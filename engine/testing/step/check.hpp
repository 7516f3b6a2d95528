#pragma once
// `kind: test` and `holdfast test`: the suite runs once, and what fails is put down to the change or the
// base. It runs tests, and counts their results, as a hunt does.

#include "engine/testing/hunt/check.hpp"
#include "engine/testing/step/observations.hpp"
#include "engine/testing/step/spec.hpp"

namespace holdfast::checks::step {

/// Runs this shard's share of the tests, and then whatever their results call for.
Observations collect(const Spec& spec, Context& context);
/// Judges, and words the judgement.
report::CheckResult report_on(const Spec& spec, const Observations& seen);

/// A shard's observations, with all of `spec` that judging needs.
std::string write_part(const Spec& spec, const Observations& seen);
report::CheckResult pool(const std::vector<report::CheckResult>& parts);

class TestCheck : public Check {
 public:
  explicit TestCheck(CheckConfig common = {}) { spec.suite.common = std::move(common); }
  std::string_view kind() const override { return "test"; }
  const CheckConfig& common() const override { return spec.suite.common; }
  report::CheckResult run(Context& context) const override;
  config::Keys keys() override;
  Tightened held_to(const Check& base) const override;
  Traits traits() const override { return flake::suite_traits(spec.suite, kind()); }
  TrialMethod trial_method() const override;

  Spec spec;
};

}  // namespace holdfast::checks::step
