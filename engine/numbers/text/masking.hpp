#pragma once
// Reads output that no harness claims, with no schema.

#include <vector>

#include "engine/numbers/extraction_builder.hpp"
#include "engine/numbers/json_tree.hpp"
#include "engine/numbers/lines.hpp"
#include "engine/numbers/notation.hpp"

namespace holdfast::numbers {

/// Names each number by its label, or by its row and column.
void mask_text(std::vector<Line> lines, const Notation& notation, ExtractionBuilder& builder);
/// Names each number by its path.
void mask_json(const std::vector<JsonNode>& documents, ExtractionBuilder& builder);

}  // namespace holdfast::numbers
