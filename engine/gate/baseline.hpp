#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/gate/project/project.hpp"
#include "engine/sides/project_sides.hpp"

namespace holdfast::gate {

/// The project as it stood at the base, and what has changed since. Make it before anything runs, so that
/// what the checks write does not count as a change.
class Baseline {
 public:
  Baseline(const Project& head, bool for_paths, sides::ProjectSides& sides, const git::OwnPaths& own);
  /// Only for reason_to_skip(), on a change between two commits.
  Baseline(const Project& head, const git::Repository& repository, const std::string& base,
           std::vector<std::string> changed)
      : head_(head), commit_(base), changed_(std::move(changed)), base_paths_(repository.files(base)) {}

  /// None if the check has to run, as it always does without `paths` or without a base.
  std::optional<std::string> reason_to_skip(const Entry& entry) const;
  /// Whether the base's version of the check has the same value as the one at `place`.
  bool has_value_at(const Entry& entry, const Place& place) const;
  /// Adds the `policy-changed` warnings, or the note that says why there can be none.
  void annotate(const Entry& entry, report::CheckResult& result) const;
  /// Adds a result for each check that the base would have run, and head does not.
  void add_removed_checks(const std::function<bool(const checks::CheckConfig&)>& selected,
                          std::vector<report::CheckResult>& results) const;

  /// The check under the base's thresholds and limits too, unless the change has accepted its own.
  checks::Tightened tightened(const Entry& entry) const;
  /// Breaks a result that passes only by what the change has loosened.
  void judge_loosening(const Entry& entry, const checks::Tightened& tightened,
                       report::CheckResult& result) const;
  /// A broken result, if the change takes the check out of the gate and has not accepted that.
  std::optional<report::CheckResult> sidelined(const Entry& entry) const;

 private:
  const Entry* in_base(const Entry& entry) const;
  /// The entry for it that the change adds to the top-level `accept`; null if it adds none.
  const AcceptedCheck* acceptance(const std::string& check) const;
  /// The base's version of the check, unless the change has accepted its own.
  const Entry* binding(const Entry& entry) const;
  /// The key by which head's version gates less than the base's; empty if there is none.
  std::string sidelining_key(const checks::CheckConfig& own, const checks::CheckConfig& old) const;
  bool any_fits(const std::vector<std::string>& paths, const std::string& pattern) const;
  bool covers(const std::vector<std::string>& patterns, const std::string& path) const;
  /// Those of the check's `paths` that match no file, at the base or now.
  std::vector<std::string> unmatched_paths(const Entry& entry) const;

  const Project& head_;
  std::string commit_;   ///< empty without a base
  std::string problem_;  ///< why there is no base, or why its configuration could not be read
  Files files_;
  std::optional<Project> project_;
  std::optional<std::vector<std::string>> changed_;
  std::vector<std::string> base_paths_;  ///< listed only if a check has `paths`
};

}  // namespace holdfast::gate
