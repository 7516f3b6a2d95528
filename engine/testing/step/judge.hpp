#pragma once
// The verdict on a test step, as enums and figures. It refers to the Observations that it was made from.

#include "engine/testing/hunt/judge.hpp"
#include "engine/testing/step/assess.hpp"

namespace holdfast::checks::step {

/// Each rule fills in what it is about.
struct Evidence {
  const Assessment* test = nullptr;
  std::vector<std::string> ids{};  ///< with `test`, the others that have the same fault
  std::vector<const ChangedTest*> dropped{};
};

struct Judgement : Findings<Evidence> {
  std::vector<Assessment> tests{};  ///< the gravest first
  flake::Judgement runs{};          ///< of all that is not about one test
  /// Whether each failure of the suite is accounted for, and none can hide another. If not, it must not pass.
  bool is_balanced = true;
};

Judgement judge(const Spec& spec, const Observations& seen);
/// The words for a finding. Throws an Error if `seen` lacks the results of its test.
report::Finding describe(const Spec& spec, const Observations& seen, const Judgement::Finding& finding);

}  // namespace holdfast::checks::step
