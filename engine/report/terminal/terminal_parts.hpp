#pragma once
// The blocks that the terminal report is made of. Each is empty or ends in a line end.

#include <string>
#include <string_view>

#include "engine/report/terminal/terminal.hpp"
#include "engine/report/writers/change_table.hpp"

namespace holdfast::writers {

enum class Tint { bold, dim, red, green, yellow };

std::string tinted(std::string_view text, Tint tint, const TerminalStyle& style);
Tint tint_of(report::Verdict verdict);
/// A subject's text on one line, with no control characters.
std::string terminal_line(std::string_view text);

/// The first row is a dim header. The others are cut to `most_rows` unless the style is verbose.
std::string headed_table(std::vector<std::vector<std::string>> rows, const TerminalStyle& style,
                         std::size_t most_rows = 30);
/// At most 16 cells wide, each the highest of the samples that it stands for.
std::string sparkline(const std::vector<double>& samples);

std::string changes_block(const wording::ChangeTable& table, const TerminalStyle& style);
/// Those that were not compared with a base. `judged_only` leaves out numbers that no rule names.
std::string numbers_block(const report::CheckResult& check, const TerminalStyle& style, bool judged_only);
std::string tests_block(const report::CheckResult& check, const TerminalStyle& style);
std::string facts_block(const report::CheckResult& check);
std::string tables_block(const report::CheckResult& check, const TerminalStyle& style);
std::string controls_block(const report::CheckResult& check, const TerminalStyle& style);
/// In a gate, each says where it stands and names its rule. Outside one, unstable numbers are listed apart.
std::string findings_block(const report::CheckResult& check, const TerminalStyle& style, bool in_gate);

}  // namespace holdfast::writers
