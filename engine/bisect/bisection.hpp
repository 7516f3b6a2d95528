#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/bisect/search.hpp"
#include "engine/checks/check.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/git/repository.hpp"
#include "engine/sides/project_sides.hpp"

namespace holdfast::bisect {

/// What the user asked for.
struct Request {
  std::string good{};
  std::string bad = "HEAD";
  std::optional<std::string> subject{};  ///< the test, number or file to follow; a name or a glob
  bool any_message = false;              ///< a test's failures all count, whatever they say
  std::vector<std::string> overlay{};    ///< relative to the project
  Limits limits{};
  bool fresh = false;  ///< forget an earlier search
  bool strict = false;
};

/// The commits after `good` up to `bad`. Throws an Error, with the fix, unless `good` is an ancestor of `bad`
/// and all the commits between them are in this clone.
History read_range(const git::Repository& repository, const std::string& good, const std::string& bad);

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
  config::Keys keys() override { return {}; }
  checks::Tightened held_to(const Check& /*base*/) const override { return {}; }

 private:
  class RealCommits;

  std::filesystem::path journal_path() const;
  void explain_culprit(const std::string& subject, const checks::Context& context,
                       report::CheckResult& result) const;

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
