#pragma once
// A change must not quietly weaken its own gate.

#include <vector>

#include <holdfast/gate/project.hpp>

namespace holdfast::gate {

/// Warns in `result` of each term and policy file that differs between a check and the base's (null if it is
/// new).
void note_policy_changes(const Entry& head, const Entry* base, const Files& head_files,
                         const Files& base_files, report::Check& result);

/// A skipped result that warns of a check which the base would have run. `untagged` is head's version of it,
/// if there still is one.
report::Check removed_check(const Entry& base, const Project& head, const Entry* untagged);

}  // namespace holdfast::gate
