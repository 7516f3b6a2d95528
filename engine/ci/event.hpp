#pragma once
// What a GitHub or GitLab job says about the base.

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::workspace {

struct Event {
  enum class Rule {
    default_branch,  ///< nothing is implied
    commit,          ///< the base is `commit`
    previous_tip,    ///< the same, unless a forced push has done away with it
    target,          ///< the merge base with `branch` or, failing that, with `commit`
  };
  Rule rule = Rule::default_branch;
  std::string commit{};
  std::string branch{};
  bool forced = false;
  std::string default_branch{};
  /// The job's own commits.
  std::vector<std::string> heads{};
  /// For a job about a pull request: its newest commit, or "" if the event does not name that.
  std::optional<std::string> proposal{};
  std::string repository{};  ///< OWNER/NAME
  /// How to get the whole history here.
  std::string full_history = "run `git fetch --unshallow`";
  std::string checkout_advice{};  ///< how to check out the proposal here
  /// Whether the job runs the default branch's own code; none outside a job.
  std::optional<bool> on_default_branch{};
};

/// Gives "" for a variable that is not set.
using Variables = std::function<std::string(const std::string& name)>;

/// `head` and `parents` are HEAD's. `payload` is the text of GitHub's event file.
Event read_event(const Variables& variable, const std::string& payload, const std::string& head,
                 const std::vector<std::string>& parents);

}  // namespace holdfast::workspace
