#pragma once
// Finding and rewriting the numbers that a doc quotes.

#include <string>
#include <string_view>
#include <vector>

#include <holdfast/numbers/quotes.hpp>

namespace holdfast::markdown {

using numbers::Quote;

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

}  // namespace holdfast::markdown
