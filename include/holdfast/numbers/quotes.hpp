#pragma once
// Numbers quoted in Markdown: `p50 is 37 ms <!-- holdfast: parser/p50 -->`.

#include <cstddef>
#include <optional>
#include <string>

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
  double step = 0;       ///< what its last digit is worth
  std::string unread{};  ///< a word that stands where its unit would, and is no known one
};

}  // namespace holdfast::numbers
