#pragma once

#include <vector>

#include <holdfast/numbers/tokens.hpp>

namespace holdfast::numbers {

/// Labels the numbers of rows under a header `row:column`. Those in headers and rows' names become text.
void label_tables(std::vector<ScannedLine>& lines);

}  // namespace holdfast::numbers
