#pragma once

#include "engine/checks/check.hpp"
#include "engine/checks/trees.hpp"

namespace holdfast::bisect {

struct FoundCommit {
  checks::ProjectTrees& trees;
  std::string id;
  const workspace::Variation& variation;
};

/// Adds what the check can say of `subject` when it compares the commit with its first parent. The verdict
/// stays.
void explain_commit(const checks::Check& check, const std::string& subject, const FoundCommit& commit,
                    const checks::Context& context, report::CheckResult& result);

}  // namespace holdfast::bisect
