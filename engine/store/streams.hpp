#pragma once
// Files that are too large to hold in memory. Errors are as in files.hpp.

#include <filesystem>
#include <functional>
#include <memory>
#include <streambuf>
#include <string_view>

namespace holdfast::store {

/// Unlike a std::filebuf, it throws if a read fails or is interrupted.
std::unique_ptr<std::streambuf> open_input(const std::filesystem::path& path);

using Writer = std::function<void(std::string_view)>;

/// write_file() of all that `produce` gives to its writer.
void write_pieces(const std::filesystem::path& path, const std::function<void(const Writer&)>& produce);

}  // namespace holdfast::store
