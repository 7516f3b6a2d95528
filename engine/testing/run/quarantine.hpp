#pragma once
// When a quarantine entry excuses a test's failures.

#include "engine/testing/run/observations.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

/// Why a quarantine entry that matches a test does not excuse it.
enum class Refusal { none, expired, never_passes, above_max_rate, crashed };

struct Excuse {
  const Quarantined* entry = nullptr;
  Refusal refusal = Refusal::none;
  /// The test has yet to pass, but has failed too few times to show that it never does.
  bool is_unproven = false;

  bool holds() const { return entry != nullptr && refusal == Refusal::none; }
};

struct Outcomes {
  int passed = 0;
  int failed = 0;
  bool crashed = false;
  /// Failures that are the reason why the test was run again, and so say nothing about its rate.
  int prompting = 0;
};

/// By the first entry that excuses the test or, if none does, the last that matches it.
Excuse excuse_for(const std::vector<Quarantined>& quarantine, const std::string& id, const Outcomes& outcomes,
                  Date today);

}  // namespace holdfast::checks::flake
