#pragma once

#include <optional>
#include <vector>

#include "engine/testing/step/assess.hpp"

namespace holdfast::checks::step {

/// What the test's runs show so far, with the one that it needs most.
Assessment assess(const Spec& spec, const Observations& seen, const Followed& test);

struct Job {
  Side side = Side::head;
  Setting setting = Setting::suite;
  std::vector<std::size_t> tests{};  ///< places in Observations::followed
};

/// The run that is needed most, with every test that needs it. None when all is decided.
std::optional<Job> next_job(const Spec& spec, const Observations& seen, bool fail_fast);

/// A failure that is excused may hide another, and a run that passes rules that out best.
inline bool wants_a_pass(const Spec& spec, const Observations& seen) {
  return !seen.suite_has_passed && is_quick(spec, seen) && seen.head.runs <= spec.retries;
}

}  // namespace holdfast::checks::step
