#include "engine/base/launcher.hpp"

#include "support/catch.hpp"

namespace holdfast {
namespace {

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
