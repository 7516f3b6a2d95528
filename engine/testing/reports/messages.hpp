#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/provenance.hpp>

namespace holdfast::testreports {

/// A failure's message without what differs between runs and commits: numbers, addresses, ids and paths.
/// Failures with equal signatures are taken for the same failure.
std::string signature(std::string_view message);

/// The first few `file:line` that a failure's text mentions, leaving out installed libraries.
std::vector<Place> mentioned_places(std::string_view text);

}  // namespace holdfast::testreports
