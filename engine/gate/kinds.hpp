#pragma once

#include <string_view>
#include <vector>

#include <holdfast/checks/check.hpp>

namespace holdfast::gate {

const std::vector<checks::Kind>& kinds();
/// Null if there is none of that name.
const checks::Kind* find_kind(std::string_view name);

}  // namespace holdfast::gate
