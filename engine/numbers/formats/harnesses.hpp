#pragma once
// Benchmark harnesses whose output is read, not masked. A new one is a reader and a row in harnesses.cpp.

#include <string>
#include <string_view>
#include <vector>

#include "engine/numbers/extraction_builder.hpp"
#include "engine/numbers/json_tree.hpp"
#include "engine/numbers/lines.hpp"

namespace holdfast::numbers {

std::vector<std::string> harness_names();

/// Reads every harness in the output, or `only` that one, and returns their names; empty if there is none. It
/// sees through a launcher's prefixes.
std::string read_harnesses(const Output& output, std::string_view only, ExtractionBuilder& builder);

}  // namespace holdfast::numbers
