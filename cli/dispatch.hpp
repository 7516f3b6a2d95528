#pragma once

#include <string>
#include <vector>

namespace holdfast::cli {

/// Runs the command that `words` name, and returns the exit code.
int dispatch(const std::vector<std::string>& words);

}  // namespace holdfast::cli
