#pragma once

#include "engine/checks/check.hpp"
#include <holdfast/checks/record/spec.hpp>

namespace holdfast::checks::record {

/// Reads its record and key from the context's tree. To run in one tree by another's record, as bisect does,
/// set Context::policy.
class RecordCheck : public Check {
 public:
  explicit RecordCheck(Spec given = {}) : spec(std::move(given)) {
    if (spec.record.empty()) spec.record = "records/" + spec.common.name + ".json";
  }

  std::string_view kind() const override { return kind_name; }
  const CheckConfig& common() const override { return spec.common; }
  report::CheckResult run(Context& context) const override;
  config::Keys keys() override;
  Tightened held_to(const Check& base) const override;
  Traits traits() const override;
  TrialMethod trial_method() const override;

  report::CheckResult update(Context& context, const std::optional<digest::PrivateKey>& key) const;

  Spec spec;
};

}  // namespace holdfast::checks::record
