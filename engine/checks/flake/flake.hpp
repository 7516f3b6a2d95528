#pragma once
// `kind: flake` and `holdfast hunt`: does a command, and each of its tests, end the same way every time?

#include <filesystem>
#include <memory>
#include <vector>

#include <holdfast/checks/check.hpp>
#include <holdfast/checks/flake/observations.hpp>
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

/// Makes this shard's share of the runs.
Observations collect(const Spec& spec, Context& context);
/// Runs nothing: each path is one run's report, or a folder of them. Throws an Error if one is not there.
Observations collect_from(const Spec& spec, const Context& context,
                          const std::vector<std::filesystem::path>& runs);
report::Check judge(const Spec& spec, const Observations& seen);

class FlakeCheck : public Check {
 public:
  explicit FlakeCheck(Spec spec) : spec_(std::move(spec)) {}
  std::string_view kind() const override { return "flake"; }
  const Common& common() const override { return spec_.common; }
  report::Check run(Context& context) const override;
  bool divisible() const override { return true; }

  const Spec& spec() const { return spec_; }

 private:
  Spec spec_;
};

std::unique_ptr<Check> read(Common common, config::Fields& fields);
report::Check pool(const std::vector<report::Check>& parts);

}  // namespace holdfast::checks::flake
