#pragma once

#include <optional>
#include <string>
#include <vector>

#include <holdfast/bisect/search.hpp>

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

}  // namespace holdfast::bisect
