#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace holdfast::store {

/// Whether both are native programs or libraries that put the same bytes at the same addresses, their build
/// ids aside. Debug information is not loaded, and so does not count.
bool load_alike(const std::filesystem::path& one, const std::filesystem::path& other);
/// Whether a file that starts so is a native program or library.
bool starts_native_code(std::string_view start);
/// The command that lists the shared libraries of a program; none if its code cannot be laid out anew here.
std::vector<std::string> library_lister(const std::filesystem::path& program);

}  // namespace holdfast::store
