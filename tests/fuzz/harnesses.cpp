// Every harness's reader.
#include "invariants.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  const auto recognised = extract({{"stdout", text}}, {});
  fuzz::require_sound(recognised);
  if (recognised.format == "text" || recognised.format == "json" || contains(recognised.format, ","))
    return 0;

  // Naming the harness that was recognised changes nothing, and nor does a build's chatter on stderr.
  const auto named =
      extract({{"stdout", text}, {"stderr", "[3/4] Linking took 2 s\n"}}, {.format = recognised.format});
  INVARIANT(!compare_shapes(recognised, named));
  INVARIANT(recognised.errors == named.errors);
  for (const auto& reading : recognised.readings) {
    INVARIANT(glob_reaches("*", reading.name, reading.secondary) == !reading.secondary);
    INVARIANT(!reading.secondary || glob_reaches("*:*", reading.name, true));
  }
  return 0;
}
