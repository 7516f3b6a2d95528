#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/bisect/history.hpp"
#include "engine/bisect/search.hpp"
#include "engine/git/repository.hpp"

namespace holdfast::bisect {

/// What the user asked for.
struct Request {
  std::string good{};
  std::string bad = "HEAD";
  std::optional<std::string> subject{};  ///< the test, number or file to follow; a name or a glob
  bool any_message = false;              ///< a test's failures all count, whatever they say
  std::vector<std::string> overlay{};    ///< relative to the project
  Limits limits{};
  bool fresh = false;  ///< forget an earlier search
  bool strict = false;
};

/// The commits after `good` up to `bad`. Throws an Error, with the fix, unless `good` is an ancestor of `bad`
/// and all the commits between them are in this clone.
History read_range(const git::Repository& repository, const std::string& good, const std::string& bad);

}  // namespace holdfast::bisect
