#pragma once
// Reads output that no harness claims, with no schema.

#include <vector>

#include <holdfast/numbers/json_tree.hpp>
#include <holdfast/numbers/lines.hpp>
#include <holdfast/numbers/notation.hpp>
#include <holdfast/numbers/sheet.hpp>

namespace holdfast::numbers {

/// Names each number by its label, or by its row and column.
void mask_text(const std::vector<Line>& lines, const Notation& notation, Sheet& sheet);
/// Names each number by its path.
void mask_json(const std::vector<JsonNode>& documents, Sheet& sheet);

}  // namespace holdfast::numbers
