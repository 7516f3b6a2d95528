#pragma once

#include <optional>
#include <string>

#include "engine/git/repository.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::workspace {

struct Base {
  std::string commit{};
  std::string source{};  ///< how it was chosen: "--base main", "the pull request's target", …
};

/// The commit that `revision` names, fetched from the remote if a shallow clone lacks it.
Result<std::string> obtain_commit(const git::Repository& repository, const std::string& revision);

/// `requested`, else what the CI event implies, else the merge base with the default branch or, where that is
/// HEAD itself and no tracked file is changed, its first parent. A failure gives the exact fix.
Result<Base> resolve_base(const git::Repository& repository, const std::optional<std::string>& requested,
                          bool dirty);

}  // namespace holdfast::workspace
