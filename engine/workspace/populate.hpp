#pragma once

#include <filesystem>
#include <string>

namespace holdfast::workspace {

/// Makes `destination` a repository of its own at `commit`, with its submodules, and then applies `patch`.
/// It borrows the objects of the repository at `source`, whose tree, index and refs stay as they are.
void populate(const std::filesystem::path& source, const std::string& commit, const std::string& patch,
              const std::filesystem::path& destination);

}  // namespace holdfast::workspace
