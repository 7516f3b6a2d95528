#pragma once
// `kind: flake` and `holdfast hunt`: does a command, and each of its tests, end the same way every time?

#include <filesystem>
#include <vector>

#include "engine/checks/check.hpp"
#include "engine/testing/run/observations.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

/// Makes this shard's share of the runs.
Observations collect(const Spec& spec, Context& context);
/// Runs nothing: each path is one run's report, or a folder of them. Throws an Error if one is not there.
Observations collect_from(const Spec& spec, const Context& context,
                          const std::vector<std::filesystem::path>& runs);
/// Judges, and words the judgement.
report::CheckResult report_on(const Spec& spec, const Observations& seen);

/// Judges the runs of all shards as one hunt.
report::CheckResult pool(const std::vector<report::CheckResult>& parts);

/// The keys that say how to run a suite, which the test step takes too.
config::Keys suite_keys(Spec& spec);
/// Their functions refer to `spec`.
Traits suite_traits(const Spec& spec, std::string_view kind);
TrialMethod suite_trial_method(const Spec& spec);

/// Gives a suite the limits of its base's version, where those are tighter.
std::vector<Tightened::Key> tighten(Spec& spec, const Spec& base);

class FlakeCheck : public Check {
 public:
  explicit FlakeCheck(Spec given = {}) : spec(std::move(given)) {}
  std::string_view kind() const override { return "flake"; }
  const CheckConfig& common() const override { return spec.common; }
  report::CheckResult run(Context& context) const override;
  config::Keys keys() override;
  Tightened held_to(const Check& base) const override;
  Traits traits() const override { return suite_traits(spec, kind()); }
  TrialMethod trial_method() const override { return suite_trial_method(spec); }

  Spec spec;

 private:
  int runs_for_rate_ = 0;
};

}  // namespace holdfast::checks::flake
