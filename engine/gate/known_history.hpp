#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "engine/history/archive.hpp"
#include "engine/sides/project_sides.hpp"

namespace holdfast::gate {

/// What the history adds to checks. It is fetched and read only once a test has failed or a number has moved.
class KnownHistory {
 public:
  /// `config` is the project's holdfast.yml, which need not exist. Unless the history is `wanted`, it is not
  /// fetched, and its absence is no warning.
  KnownHistory(sides::ProjectSides& sides, std::filesystem::path config, bool wanted)
      : sides_(sides), config_(std::move(config)), wanted_(wanted) {}

  /// Lets a check ask for the known flakes. The context must not outlive this object. What the checks
  /// named in `other_suites` saw excuses nothing.
  void lend_to(checks::Context& context, std::set<std::string> other_suites = {});
  /// Adds the trends of the numbers that moved, and a warning if the check needed a history that has a
  /// problem.
  void annotate(report::CheckResult& result);

 private:
  history::Settings settings_of_base() const;
  history::History read(history::Recent recent);
  std::vector<bool> runs_before_change(const std::vector<history::Run>& runs);
  void add_trends(report::CheckResult& result);

  sides::ProjectSides& sides_;
  std::filesystem::path config_;
  bool wanted_;
  std::optional<history::Settings> settings_;
  std::optional<history::Archive> archive_;
  std::optional<history::History> for_trends_;
  history::Run coming_;  ///< whose the running check is
  std::string unavailable_;
  std::vector<std::string> damaged_;
  bool was_asked_ = false;
};

}  // namespace holdfast::gate
