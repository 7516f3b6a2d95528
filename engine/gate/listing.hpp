#pragma once

#include <string>
#include <vector>

#include <holdfast/gate/project.hpp>

namespace holdfast::gate {

/// The check's `run`, with its secrets masked.
std::string shown_command(const checks::Common& common);

/// `{ schema, checks: [{ name, kind, description, tags, required, serial }] }`. `serial` says that the check
/// should have the machine to itself.
std::string list_as_json(const std::vector<const Entry*>& entries);

}  // namespace holdfast::gate
