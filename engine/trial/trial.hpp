#pragma once
// `holdfast trial`: what today's gate would have done to recent commits.

#include "engine/gate/gate.hpp"
#include "engine/gate/host.hpp"

namespace holdfast::trial {

/// One commit against its first parent.
struct Replay {
  std::string commit{};
  std::string subject{};
  report::Report report{};

  Seconds cost() const;
  /// A check that says nothing about this commit, since today's configuration does not work there; null if
  /// there is none.
  const report::CheckResult* unable() const;
  /// The first check that would have stopped the commit; null if none would.
  const report::CheckResult* blocking() const;
};

struct Trial {
  std::vector<Replay> replays{};  ///< newest first
  bool complete = true;
  std::filesystem::path folder{};  ///< has each commit's report
};

/// Calls `each` after every commit. It carries on from where an unfinished trial of the same checks ended.
Trial run(const gate::Project& project, const gate::Selection& selection, int last, gate::Host& host,
          const std::function<void(const Replay&)>& each);

/// Sentences that the figures support.
std::vector<std::string> advice(const Trial& trial);

std::string progress_line(const Replay& replay);
std::string to_text(const Trial& trial);
std::string to_json(const Trial& trial);
std::string to_html(const Trial& trial);

}  // namespace holdfast::trial
