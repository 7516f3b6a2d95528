#pragma once

#include <filesystem>

namespace holdfast::store {

/// Whether both are native programs or libraries that put the same bytes at the same addresses, their build
/// ids aside. Debug information is not loaded, and so does not count.
bool load_alike(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace holdfast::store
