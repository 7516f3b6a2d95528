#pragma once

#include <string>

#include <holdfast/bisect/history.hpp>
#include <holdfast/git/repository.hpp>

namespace holdfast::bisect {

/// The commits after `good` up to `bad`. Throws an Error, with the fix, unless `good` is an ancestor of `bad`
/// and all the commits between them are in this clone.
History read_range(const git::Repository& repository, const std::string& good, const std::string& bad);

}  // namespace holdfast::bisect
