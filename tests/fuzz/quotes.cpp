// Markers in Markdown.
#include "engine/markdown/quotes.hpp"

#include <algorithm>

#include "invariants.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto document = fuzz::as_text(data, size);
  const auto found = holdfast::markdown::find_quotes(document);
  for (const auto& problem : found.problems) INVARIANT(!problem.message.empty() && problem.line > 0);
  std::size_t end = 0;
  for (const auto& quote : found.quotes) {
    INVARIANT(quote.offset >= end && document.substr(quote.offset, quote.digits.size()) == quote.digits);
    end = quote.offset + quote.digits.size();
    INVARIANT(quote.line == 1 + std::count(document.begin(), document.begin() + quote.offset, '\n'));
    INVARIANT(!quote.check.empty() && !quote.number.empty() && (quote.min || quote.max));
    INVARIANT(quote.min.value_or(quote.quoted.value) <= quote.quoted.value);
    INVARIANT(quote.max.value_or(quote.quoted.value) >= quote.quoted.value);

    // What `update` writes for the same value reads back as that value.
    if (quote.digits.size() > 15 || std::abs(quote.quoted.value) > 1e15) continue;
    const auto written = holdfast::markdown::restate(quote, quote.quoted.value);
    const auto again = holdfast::markdown::find_quotes("about " + written + " ms <!-- holdfast: a/b -->");
    INVARIANT(again.quotes.size() == 1 && again.quotes[0].digits == written);
    INVARIANT(std::abs(again.quotes[0].quoted.value - quote.quoted.value) <=
              1e-9 * std::abs(quote.quoted.value));
  }
  return 0;
}
