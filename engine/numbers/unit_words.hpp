#pragma once
// Finds a number's unit in the text around it.

#include <string>
#include <string_view>

namespace holdfast::numbers {

/// The unit that `rest`, the text after a number's digits, starts with: a view into it, empty if none.
std::string_view unit_after(std::string_view rest);
/// The same for one in brackets: "[ms]", "(MB/s)".
std::string_view bracketed_unit_after(std::string_view rest);

/// The unit that a label, a column's header or a JSON key states: "size (kbytes)", "p50_ms", "Requests/sec".
std::string unit_in_label(std::string_view label);

}  // namespace holdfast::numbers
