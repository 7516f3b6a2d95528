#pragma once
// The verdict on a hunt, as enums and figures. It refers to the Spec and the Observations that it was made
// from.

#include "engine/checks/judgement.hpp"
#include "engine/testing/run/observations.hpp"
#include "engine/testing/run/quarantine.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

/// How failures follow the order of the runs, more closely than chance allows.
enum class Pattern { none, first_run, after_first_run, warms_up, builds_up, alternates };
enum class Stability { stable_pass, stable_fail, flaky, inconclusive, untrusted, no_runs };

struct JudgedTest {
  const TestTally* tally = nullptr;
  Excuse excuse{};
  bool excused = false;  ///< by its own entry, or because it failed only through excused tests inside it
};

/// Each rule fills in what it is about.
struct Evidence {
  std::vector<const JudgedTest*> tests{};
  const Occurrences::value_type* occurrence = nullptr;
  const Quarantined* entry = nullptr;
  int count = 0;  ///< tests that are not listed, runs that are needed, or passes in a row
  Pattern pattern = Pattern::none;
};

struct Judgement : Findings<Evidence> {
  std::vector<JudgedTest>
      tests{};  ///< the flaky by their rate, then those that always fail, then the rest by id
  int flaky = 0;
  int failing = 0;
  int excused = 0;
  Stability result = Stability::stable_pass;
};

Judgement judge(const Spec& spec, const Observations& seen);
/// The part of judge() that holds however the tests are judged: failures outside them, unsound runs, and
/// quarantine entries that need attention.
void judge_runs(const Spec& spec, const Observations& seen, Judgement& judged);

}  // namespace holdfast::checks::flake
