#pragma once

#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/check.hpp>

namespace holdfast::checks::bench {

class BenchCheck : public Check {
 public:
  explicit BenchCheck(Spec given) : spec(std::move(given)) {}

  std::string_view kind() const override { return "bench"; }
  const Common& common() const override { return spec.common; }
  report::Check run(Context& context) const override;
  std::optional<report::Check> update(Context& context) const override;
  bool can_calibrate() const override { return spec.compares() && !spec.common.run.empty(); }
  report::Check calibrate(Context& context) const override;
  /// The size of a file takes no run.
  bool needs_command() const override;
  bool may_divide(const Tree& tree) const override;
  bool needs_quiet() const override { return true; }

  Spec spec;
};

std::unique_ptr<Check> read(Common common, config::Fields& fields);
/// Joins the shards' parts of a suite.
report::Check pool(const std::vector<report::Check>& parts);

}  // namespace holdfast::checks::bench
