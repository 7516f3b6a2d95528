#pragma once

#include <filesystem>
#include <vector>

#include <holdfast/process/runner.hpp>

namespace holdfast::checks {

/// The existing files that the command's words name, in order, as absolute paths: in its folder or, for a
/// program, on its PATH. A shell script counts word by word.
std::vector<std::filesystem::path> files_named_by(const process::Command& command);

}  // namespace holdfast::checks
