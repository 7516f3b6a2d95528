#pragma once
// Numbers quoted in Markdown: `p50 is 37 ms <!-- holdfast: parser/p50 -->`.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {

struct Quote {
  std::string check{};
  std::string number{};  ///< all after the first slash
  Quantity quoted{};
  std::optional<double> min{};  ///< the limits it promises, in its own unit
  std::optional<double> max{};
  std::string bound{};     ///< what followed the name: "", "max", "min" or "±5%"
  std::string digits{};    ///< the number as written, without its unit
  std::size_t offset = 0;  ///< of `digits` in the document, in bytes
  int line = 0;
  int column = 0;
};

struct QuoteProblem {
  std::string message{};
  int line = 0;
  int column = 0;
};

struct Quotes {
  std::vector<Quote> quotes{};
  std::vector<QuoteProblem> problems{};  ///< markers that are malformed, or have no number before them
  std::vector<Quote> in_code_blocks{};   ///< only their check, number and place
};

/// Markers in code spans and code blocks are examples, and promise nothing.
Quotes find_quotes(std::string_view document);

/// `value`, in the quote's unit, written with the precision and separators of its digits.
std::string restate(const Quote& quote, double value);

}  // namespace holdfast::numbers
