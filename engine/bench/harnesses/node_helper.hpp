#pragma once
// The helper through which the JavaScript harnesses are listed, selected and timed.

#include "engine/bench/harnesses/adapter.hpp"

namespace holdfast::checks::bench {

/// Writes the helper, and returns the NODE_OPTIONS that load it: for a script that uses `package`, or with
/// none for vitest.
std::string node_helper_options(Build& build, std::string_view package = {});
/// What the helper has listed: for each benchmark, the parts of its name.
std::vector<Words> listed_by_node_helper(const std::filesystem::path& file);

}  // namespace holdfast::checks::bench
