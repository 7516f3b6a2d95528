// Masking of text and JSON. A form feed in the input separates two runs.
#include <algorithm>

#include "invariants.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

namespace {

Extraction masked(std::string_view text) {
  auto run = extract({{"stdout", text}}, {});
  fuzz::require_sound(run);
  return run;
}

void require_same_numbers(const Extraction& first, const Extraction& other) {
  INVARIANT(!compare_shapes(first, other));
  for (std::size_t index = 0; index < first.readings.size(); ++index) {
    INVARIANT(first.readings[index].value == other.readings[index].value);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto input = fuzz::as_text(data, size);
  const auto text = input.substr(0, input.find('\f'));
  const auto first = masked(text);
  const auto other = masked(input.substr(text.size() + (text.size() < size ? 1 : 0)));

  const bool aligned = !compare_shapes(first, other);
  INVARIANT(aligned == !compare_shapes(other, first));
  if (aligned) {
    INVARIANT(first.readings.size() == other.readings.size());
    for (const auto& reading : first.readings) {
      INVARIANT(std::any_of(other.readings.begin(), other.readings.end(), [&](const Reading& partner) {
        return partner.name == reading.name && convert(1, partner.unit, reading.unit);
      }));
    }
  }
  if (!contains(text, "\x1b") && without_byte_order_mark(text) == text) {
    require_same_numbers(first, masked("\uFEFF\x1b[1m" + replace_all(text, "\n", "\x1b[0m\r\n")));
  }
  static const Regex field("= *(.*)");
  if (const auto last = match_last({{"stdout", text}}, field)) INVARIANT(std::isfinite(last->value));
  return 0;
}
