#pragma once

#include <string_view>

namespace holdfast::cli {

/// Writes to stdout at once. A closed pipe is passed over, so that reports and records still get written.
void print(std::string_view text);
void print_error(std::string_view text);
/// Whether stdout failed for another reason than a reader that went away.
bool stdout_failed();

bool stdout_is_colour();
bool stderr_is_terminal();

}  // namespace holdfast::cli
