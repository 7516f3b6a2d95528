#include <map>
#include <utility>

#include "engine/base/bytes.hpp"
#include "engine/base/launcher.hpp"
#include "engine/base/name_index.hpp"
#include "engine/base/random.hpp"
#include "support/catch.hpp"

namespace holdfast {
namespace {

std::string drawn_from(std::string_view bytes, std::size_t longest, Random& random) {
  std::string text(random.below(longest + 1), ' ');
  for (char& c : text) c = bytes[random.below(bytes.size())];
  return text;
}

TEST_CASE("the quick searches find what the standard ones do", "[base]") {
  Random random(3);
  for (int round = 0; round < 500; ++round) {
    const std::string text = drawn_from({"a.,\xC2\0", 5}, round % 10 == 0 ? 700 : 6, random);
    const std::size_t from = random.below(8);
    INFO(text);
    REQUIRE(first_of<".\xC2">(text, from) == text.find_first_of(".\xC2", from));
    REQUIRE(first_not_of<".\xC2">(text, from) == text.find_first_not_of(".\xC2", from));
    REQUIRE(final_of<"a,">(text) == text.find_last_of("a,"));
    REQUIRE(final_not_of<"a,">(text) == text.find_last_not_of("a,"));
    REQUIRE(starts_with_any(text, "a.", ",") == (text.starts_with("a.") || text.starts_with(',')));
    REQUIRE(ends_with_any(text, "a.", ",") == (text.ends_with("a.") || text.ends_with(',')));
    REQUIRE(std::cmp_equal(count_of(text, 'a'), std::ranges::count(text, 'a')));
  }
}

TEST_CASE("any byte outside printable ASCII is noticed in any place", "[base]") {
  for (int byte = 0; byte < 256; ++byte) {
    for (std::size_t at = 0; at < 11; ++at) {
      std::string text = " ~  ~~ ~a ~";
      text[at] = static_cast<char>(byte);
      REQUIRE(is_plain_ascii(text) == (byte >= 0x20 && byte < 0x7F));
    }
  }
}

TEST_CASE("an index numbers names as a map would, however it grows", "[base]") {
  Random random(4);
  NameIndex index;
  std::map<std::string, std::size_t> numbers;
  for (int round = 0; round < 3000; ++round) {
    const std::string name = drawn_from("abc", 8, random);
    if (round % 700 == 1) index.reserve(random.below(2000));
    const auto [known, is_new] = numbers.try_emplace(name, numbers.size());
    const auto added = index.add(name);
    REQUIRE((added.number == known->second && added.is_new == is_new));
  }
  CHECK(index.size() == numbers.size());
  for (const auto& [name, number] : numbers) REQUIRE(index[number] == name);
}

TEST_CASE("a launcher's prefix counts if it is shared or certain", "[base]") {
  const auto lengths = [](const std::vector<std::string_view>& lines) {
    return launcher_prefixes(lines).lengths;
  };
  using Lengths = std::vector<std::size_t>;
  CHECK(lengths({"a: 1", "b: 2", "plain"}).empty());
  CHECK(lengths({"app: 1", "b: 2", "app: 3", "app:4"}) == Lengths{5, 0, 5, 0});
  CHECK(lengths({"web test: 1", "web test: 2"}) == Lengths{10, 10});
  CHECK(lengths({"[info] 1", "a: 2"}) == Lengths{7, 0});
  const std::string longest = std::string(60, 'w') + ": 1";
  CHECK(lengths({longest, longest}) == Lengths{62, 62});
  CHECK(lengths({"w" + longest, "w" + longest}).empty());
}

}  // namespace
}  // namespace holdfast
