#include "engine/base/text.hpp"

#include "engine/base/json.hpp"
#include "engine/base/random.hpp"
#include "support/catch.hpp"
#include <holdfast/base/regex.hpp>
#include <holdfast/base/time.hpp>

using namespace holdfast;

TEST_CASE("printable text keeps words and loses controls", "[base]") {
  CHECK(printable("\x1b[1;31mred\x1b[0m é\t✔\r\n") == "red é\t✔\n");
  CHECK(printable("\x1b]8;;file:///x\x1b\\link\x1b]8;;\a") == "link");
  CHECK(printable(std::string("a\0b\rc", 5)) == "a\uFFFDb\uFFFDc");
  CHECK(printable("\xC0\x80\xED\xA0\x80") == "\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST_CASE("any bytes become valid UTF-8 that a second pass leaves alone", "[base]") {
  Random random(1);
  for (int round = 0; round < 500; ++round) {
    std::string bytes(random.below(40), ' ');
    for (char& byte : bytes) byte = static_cast<char>(random.below(256));
    const std::string text = shorten(printable(bytes), 3 + random.below(40));
    REQUIRE(printable(text) == text);
    REQUIRE_NOTHROW(Json(text).dump());
  }
}

TEST_CASE("globs match whole names", "[base]") {
  CHECK(glob_match("BM_parse/*", "BM_parse/64/8"));
  CHECK(glob_match("test[?]", "test[é]"));
  CHECK_FALSE(glob_match("p5", "p50"));
  CHECK_FALSE(glob_match("*a*a*a*a*a*a*a*b", std::string(2000, 'a')));
}

TEST_CASE("path patterns keep a star within one name", "[base]") {
  CHECK(path_match("docs/**/*.md", "docs/a.md"));
  CHECK(path_match("docs/**/*.md", "docs/a/b/c.md"));
  CHECK(path_match("./src/", "src/a/b.cpp"));
  CHECK(path_match("**.cpp", "src/a/b.cpp"));
  CHECK_FALSE(path_match("*.md", "docs/a.md"));
  CHECK_FALSE(path_match("src", "src2/a.cpp"));
}

TEST_CASE("the nearest word is offered only when it is close", "[base]") {
  CHECK(nearest("tiemout", {"tags", "timeout"}) == "timeout");
  CHECK(nearest("Runs", {"run", "runs"}) == "runs");
  CHECK(nearest("colour", {"tags", "timeout"}).empty());
}

TEST_CASE("dates are ISO and real", "[base]") {
  CHECK(format_date(*parse_date("2028-02-29")) == "2028-02-29");
  CHECK_FALSE(parse_date("2027-02-29"));
  CHECK_FALSE(parse_date("01/03/2027"));
}

TEST_CASE("figures are worded without overstating them", "[base]") {
  CHECK(percent(0.1391) == "14%");
  CHECK(percent(0.0495) == "5%");
  CHECK(percent(0.9996) == "99.9%");
  CHECK(format_duration(Seconds(125)) == "2m 05s");
  CHECK(shell_join({"sh", "-c", "echo 'a b'", ""}) == R"(sh -c 'echo '\''a b'\''' '')");
}

TEST_CASE("bad patterns and deep JSON are refused", "[base]") {
  CHECK_FALSE(Regex::compile("(a"));
  CHECK(Regex("a*").find_all("baa").size() == 3);
  CHECK(parse_json(R"(["[[[\"", {}])"));
  CHECK_FALSE(parse_json(std::string(300, '[') + std::string(300, ']')));
}
