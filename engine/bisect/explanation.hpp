#pragma once

#include "engine/checks/check.hpp"

namespace holdfast::bisect {

struct FoundCommit {
  const git::Repository& repository;
  std::string id;
  std::vector<std::string> overlay;
};

/// Adds what the check can say of `subject` when it compares the commit with its first parent. The verdict
/// stays.
void explain_commit(const checks::Check& check, const std::string& subject, const FoundCommit& commit,
                    const checks::Context& context, report::CheckResult& result);

}  // namespace holdfast::bisect
