#include "engine/record/normalise/scan.hpp"

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/record/normalise/normalise.hpp"
#include "support/catch.hpp"

namespace holdfast::normalise {
namespace {

TEST_CASE("a line's start is found from any place in it", "[normalise]") {
  Random random(6);
  std::string text;
  while (text.size() < 3000) text.append(random.below(50), 'x').append("\n");
  std::string unused;
  std::vector<Times> times;
  const Block block(text, unused, times);
  for (std::size_t at = 1; at < text.size(); ++at) {
    const std::size_t floor = random.below(2) == 0 ? 0 : at - random.below(std::min<std::size_t>(at, 40));
    REQUIRE(block.line_start(at, floor) == std::max(floor, text.rfind('\n', at - 1) + 1));
  }
}

TEST_CASE("the words between two places are the runs of letters and digits there", "[normalise]") {
  Random random(9);
  std::string text(400, ' ');
  for (char& c : text) c = random.below(2) == 0 ? 'w' : static_cast<char>(random.below(256));
  std::string unused;
  std::vector<Times> times;
  const Block block(text, unused, times);
  for (std::size_t from = 0; from <= text.size(); ++from) {
    const std::size_t to = std::min(from + random.below(49), text.size());
    std::vector<std::string> expected{""};
    for (const char c : block.slice(from, to))
      is_letter(c) || is_digit(c) ? void(expected.back() += c) : void(expected.emplace_back());
    std::erase(expected, "");
    std::vector<std::string> words;
    block.each_word(from, to, [&](std::string_view word) { words.emplace_back(word); });
    REQUIRE(words == expected);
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

TEST_CASE("a large write gives what small ones do", "[normalise]") {
  const std::vector<std::string> lines{"plain words\n", "2026-01-02T03:04:05Z up\r\n", "step took 12 ms\n",
                                       "no line end, ", "\n"};
  Random random(GENERATE(1U, 2U));
  std::string raw;
  while (raw.size() < 600'000) raw += lines[random.below(lines.size())];
  raw += "pid 77\n" + std::string(random.below(2) == 0 ? line_limit : 0, 'x') + " took 1 ms\nlast";
  const auto cut_into = [&](std::size_t size) {
    std::string made;
    Stream stream(choose(), {}, [&](std::string_view bytes) { made += bytes; });
    for (std::size_t at = 0; at < raw.size(); at += size)
      stream.write(std::string_view(raw).substr(at, size));
    stream.finish();
    return std::pair(made, stream.applied());
  };
  const auto expected = cut_into(5000);
  CHECK((cut_into(raw.size()) == expected));
  CHECK((cut_into(700'000) == expected));
}

}  // namespace
}  // namespace holdfast::normalise
