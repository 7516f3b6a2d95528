#pragma once

#include "engine/sides/user_tree.hpp"

namespace holdfast::sides {

/// A digest of all that a check's `setup` takes from outside the tree: its words, the environment, the
/// programs that it could start, and the system's packages.
std::string build_conditions(const UserTree& user, const checks::CheckConfig& common);

}  // namespace holdfast::sides
