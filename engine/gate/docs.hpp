#pragma once

#include <holdfast/config/fields.hpp>
#include <holdfast/gate/project.hpp>

namespace holdfast::gate {

/// Gives each bench check the numbers that the docs quote from it. `docs` is the key of that name.
/// Markers that name no bench check are noted as errors in `document`.
void attach_quotes(const config::Value& docs, const Files& files, config::Document& document,
                   Project& project);

}  // namespace holdfast::gate
