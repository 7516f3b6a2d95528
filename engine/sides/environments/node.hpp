#pragma once
// A checkout that installs no packages itself gets a copy of the user's node_modules.

#include <set>

#include "engine/sides/user_tree.hpp"

namespace holdfast::sides {

/// `cwd` is the check's, in the user's tree, and `files` are the commit's. Links to a workspace's packages
/// lead to the checkout's.
void lend_node_modules(const UserTree& user, const std::filesystem::path& cwd,
                       const std::vector<std::string>& files, const checks::Tree& checkout);

/// Whether one of these files of the checkout belongs to a lent copy of the package.
bool shares_node_package(const std::string& package, const UserTree& user, const checks::Tree& checkout,
                         const std::set<std::string>& opened);

}  // namespace holdfast::sides
