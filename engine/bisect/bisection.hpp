#pragma once

#include <filesystem>

#include "engine/bisect/request.hpp"
#include "engine/checks/check.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/sides/project_sides.hpp"

namespace holdfast::bisect {

/// The search for the commit that broke a check, as a check of its own. It has no `setup` or server, so
/// nothing is built or run in the user's tree.
class Bisection : public checks::Check {
 public:
  /// Throws an Error, before anything runs, if there is no such check or range.
  Bisection(const gate::Project& project, const std::string& name, Request request,
            sides::ProjectSides& sides);

  std::string_view kind() const override { return check_.kind(); }
  const checks::CheckConfig& common() const override { return common_; }
  report::CheckResult run(checks::Context& context) const override;

 private:
  class RealCommits;

  std::filesystem::path journal_path() const;

  const gate::Project& project_;
  const checks::Check& check_;
  sides::ProjectSides& sides_;
  Request request_;
  checks::CheckConfig common_;
  checks::TrialMethod method_;
  History history_;
  std::vector<std::string> overlay_;
  std::filesystem::path journal_;
};

}  // namespace holdfast::bisect
