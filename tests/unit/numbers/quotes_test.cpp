#include "engine/markdown/quotes.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

namespace {

/// "@" stands for a marker.
std::string marked(std::string_view text) { return replace_all(text, "@", "<!-- holdfast: a/b -->"); }

std::string quoted_in(std::string_view text) {
  const auto document = marked(text);
  const auto found = markdown::find_quotes(document);
  std::vector<std::string> parts;
  for (const auto& quote : found.quotes) {
    CHECK(document.substr(quote.offset, quote.digits.size()) == quote.digits);
    parts.push_back(fmt::format("{:.10g}{}", quote.quoted.value, quote.quoted.unit));
  }
  for (const auto& problem : found.problems) parts.push_back("!" + problem.message);
  return join(parts, " ");
}

Quote only_quote(std::string_view text) { return markdown::find_quotes(marked(text)).quotes.at(0); }

}  // namespace

TEST_CASE("a marker promises the last number before it", "[numbers]") {
  for (const auto* text : {"p50 is 37 ms @",
                           "**37 ms**@",
                           "**37** ms @",
                           "`37 ms` @",
                           "_37ms_ @",
                           "| 5 | 37 ms @ |",
                           "~37 ms @",
                           "37&nbsp;ms @",
                           "37\u00A0ms for sha256 on v2.1.0 @",
                           "[37 ms](runs/12.html?a=5) @",
                           "<b>37 ms</b>[^1] @",
                           "\uFEFF# Größe\r\n\r\nit takes 37 ms\r\nat most. @\r\n",
                           "it takes 37\nms @",
                           "1. 37 ms @",
                           "- a\n\n    37 ms @",
                           "> 37 ms @",
                           "a ` b\n\n37 ms @ `",
                           "```\nx\n```\n37 ms @",
                           "37 ms <!-- 5 --> @",
                           "37 ms <!--HOLDFAST:a/b-->",
                           "<table>\n    <tr><td>37 ms @</td></tr>",
                           "| 37 ms | @ |"}) {
    INFO(text);
    CHECK(quoted_in(text) == "37ms");
  }
  CHECK(quoted_in("3.2× @, 3.2x @, 3.2&times; @, 12 % @, 1,200 ops/s @, −4 @, 1,5 s @") ==
        "3.2× 3.2x 3.2× 12% 1200ops/s -4 1.5s");
  CHECK(quoted_in("1\u202F200 MB/s @ and 12 tests @") == "1200MB/s 12");
  const auto quote = only_quote("\uFEFFx\r\né is 37 ms <!-- holdfast: parser/BM_copy/64 -->");
  CHECK(fmt::format("{} {} {}:{}", quote.check, quote.number, quote.line, quote.column) ==
        "parser BM_copy/64 2:6");
}

TEST_CASE("a table lends a bare number the unit of its column or row", "[numbers]") {
  CHECK(
      quoted_in("| case | **p50 (ms)** | n |\r\n|--|--:|--|\r\n| a \\| b | 37 @ | 5 @ |\r\n| c | 2 s @ |") ==
      "37ms 5 2s");
  CHECK(quoted_in("what | now\n-- | --\nsize (MB) | 4 @\ncount | 7 @\n\n8 @") == "4MB 7 8");
}

TEST_CASE("the end of a range and a margin are not taken for the value", "[numbers]") {
  CHECK(contains(quoted_in("10-20 ms @"), "ends a range"));
  CHECK(contains(quoted_in("37 ± 2 ms @"), "is a margin"));
  CHECK(quoted_in("10–20 ms <!-- holdfast: a/b max -->") == "20ms");
  CHECK(quoted_in("37 ms @ ± 2 ms, down from 50 to 40 ms @") == "37ms 40ms");
}

TEST_CASE("markers in code are examples", "[numbers]") {
  for (const auto* text :
       {"`37 ms @`", "`` a ` 37 ms @ ``", "`37 ms\nmore @`", "```md\n37 ms @\n```", "~~~\n37 ms @\n~~~",
        "````\n```\n37 ms @\n````", "text\n\n    37 ms @", "- a\n  ```\n  37 ms @\n  ```", "> ```\n> 37 ms @",
        "37 ms \\@", "37 ms <!-- holdfast keeps this true -->"}) {
    INFO(text);
    CHECK(quoted_in(text).empty());
  }
}

TEST_CASE("a marker that cannot be kept is a problem", "[numbers]") {
  for (const auto* text : {"fast @", "5 ms\n\n@", "| 5 |\n| x @ |", "1. fast @", "5 ms <!-- holdfast: a -->",
                           "5 ms <!-- holdfast: a/b", "5 ms <!-- holdfast a/b -->",
                           "5 ms <!-- holdfast: a/b ±lots -->", "1m30s @", "1 200 ms @", "nan @"}) {
    INFO(text);
    CHECK(quoted_in(text).starts_with("!"));
  }
  CHECK(quoted_in("5 ms @ @") == "5ms !there is no number before this marker");
}

TEST_CASE("limits lie beyond the rounding", "[numbers]") {
  CHECK(*only_quote("37 ms @").min == Approx(36.5 * 0.9));
  CHECK(*only_quote("37 ms @").max == Approx(37.5 * 1.1));
  CHECK(*only_quote("-2.0 @").min == Approx(-2.05 * 1.1));
  CHECK(*only_quote("37.0 ms <!-- holdfast: a/b c ±5% -->").max == Approx(37.05 * 1.05));
  CHECK(only_quote("37 ms <!-- holdfast: a/b c +/- 5 % -->").number == "b c");
  CHECK_FALSE(only_quote("37 ms <!-- holdfast: a/b max -->").min);
  CHECK_FALSE(only_quote("37 ms <!-- holdfast: a/b min -->").max);
  CHECK(only_quote("37 ms <!-- holdfast: a/max -->").min);
}

TEST_CASE("a new value is written like the old one", "[numbers]") {
  const auto restated = [](const char* text, double value) {
    return markdown::restate(only_quote(std::string(text) + " @"), value);
  };
  CHECK(restated("37 ms", 41.6) == "42");
  CHECK(restated("3.20x", 12.345678) == "12.35");
  CHECK(restated("1,200", 1234567.2) == "1,234,567");
  CHECK(restated("1,200.5", 950) == "950.0");
  CHECK(restated("1\u202F200", -12345) == "-12\u202F345");
  CHECK(restated("1,5 s", 2.26) == "2,3");
  CHECK(restated("0,025 s", 0.0314) == "0,031");
  CHECK(restated("1234,567 s", 2345.6781) == "2345,678");
  CHECK(restated("0,025 s", 0.9996) == "1.000");
  CHECK(restated("0,025 s", 12.5) == "12.500");
  CHECK(restated("+5%", 7) == "+7");
  CHECK(restated("1.5e6", 2.26e7) == "2.3e7");
  CHECK(restated("31e3", 32400) == "3.2e4");
  CHECK(restated("2 ms", 0.04) == "0.04");
  CHECK(restated("0", -0.2) == "0");
}
