#pragma once
// The `git` and `machine` objects that reports and records share. Not installed.

#include <holdfast/base/json.hpp>
#include <holdfast/base/provenance.hpp>

namespace holdfast {

/// Null outside a repository.
Json git_to_json(const std::optional<GitState>& git);
std::optional<GitState> git_from_json(const Json& json);
Json machine_to_json(const Machine& machine);
Machine machine_from_json(const Json& json);

}  // namespace holdfast
