#include "engine/normalise/scan.hpp"

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

namespace holdfast::normalise {
namespace {

TEST_CASE("a line's start is found from any place in it", "[normalise]") {
  Random random(6);
  std::string text;
  while (text.size() < 3000) text.append(random.below(50), 'x').append("\n");
  std::string unused;
  const Block block(text, unused);
  for (std::size_t at = 1; at < text.size(); ++at) {
    const std::size_t floor = random.below(2) == 0 ? 0 : at - random.below(std::min<std::size_t>(at, 40));
    REQUIRE(block.line_start(at, floor) == std::max(floor, text.rfind('\n', at - 1) + 1));
  }
}

TEST_CASE("a vocabulary has its words in any case, and no others", "[normalise]") {
  constexpr auto words = vocabulary("ok", "took", "k");
  Random random(7);
  for (int round = 0; round < 3000; ++round) {
    std::string word(random.below(5), ' ');
    // '{' and '_' share their low bits with 'k' and 'o'.
    for (char& c : word) c = "tookTOK{_"[random.below(9)];
    REQUIRE(words.has(word) == is_any(lower(word), "ok", "took", "k"));
  }
  CHECK_FALSE(words.has("o" + std::string(32, 'o') + "k"));
}

}  // namespace
}  // namespace holdfast::normalise
