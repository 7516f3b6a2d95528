#pragma once
// Benchmark harnesses whose output is read, not masked. A new one is a reader and a row in harnesses.cpp.

#include <string>
#include <string_view>
#include <vector>

#include <holdfast/numbers/json_tree.hpp>
#include <holdfast/numbers/lines.hpp>
#include <holdfast/numbers/sheet.hpp>

namespace holdfast::numbers {

std::vector<std::string> harness_names();

/// Reads every harness in the output, or `only` that one, and returns their names; empty if there is none. It
/// sees through a launcher's prefixes.
std::string read_harnesses(const Output& output, std::string_view only, Sheet& sheet);

}  // namespace holdfast::numbers
