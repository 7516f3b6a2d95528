#pragma once

#include <filesystem>

#include <holdfast/bisect/probe.hpp>
#include <holdfast/checks/trees.hpp>
#include <holdfast/gate/project.hpp>

namespace holdfast::bisect {

/// The search for the commit that broke a check, as a check of its own. It has no `setup`, so nothing is
/// built or run in the user's tree.
class Bisection : public checks::Check {
 public:
  /// Throws an Error, before anything runs, if there is no such check or range.
  Bisection(const gate::Project& project, const std::string& name, Request request,
            checks::ProjectTrees& trees);

  std::string_view kind() const override { return check_.kind(); }
  const checks::Common& common() const override { return common_; }
  report::Check run(checks::Context& context) const override;

 private:
  class RealLab;

  std::filesystem::path journal_path() const;

  const gate::Project& project_;
  const checks::Check& check_;
  checks::ProjectTrees& trees_;
  Request request_;
  checks::Common common_;
  Probe probe_;
  History history_;
  workspace::Variation variation_;
  std::filesystem::path journal_;
};

}  // namespace holdfast::bisect
