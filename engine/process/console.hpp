#pragma once
// holdfast's own standard streams.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// If one of the standard streams were left closed, the next file opened would take its place.
void open_closed_streams();

/// Writes to stdout at once. A closed pipe is passed over, so that reports and records still get written.
void print(std::string_view text);
void print_error(std::string_view text);
/// Whether stdout failed for another reason than a reader that went away.
bool stdout_failed();
/// Shows `question` and reads a line, which is empty after an interrupt. None if there is no terminal.
std::optional<std::string> ask(std::string_view question);

enum class Input { redirected, any };
/// Whether stdin has data. `redirected` leaves out what holdfast only inherits. If an earlier command of the
/// same pipeline is still running, this waits for its output or its end.
bool input_is_waiting(Input kind);

bool stdout_is_colour();
bool stdout_is_file();
bool stderr_is_terminal();
/// Of the terminal that stderr is; 80 if it does not say.
std::size_t terminal_columns();
/// The files to which the shell has sent stdout and stderr.
std::vector<std::filesystem::path> redirected_streams();

}  // namespace holdfast
