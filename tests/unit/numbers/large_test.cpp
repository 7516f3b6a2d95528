#include "engine/base/parts.hpp"
#include "engine/base/random.hpp"
#include "support/catch.hpp"
#include <holdfast/numbers/extract.hpp>

namespace holdfast::numbers {
namespace {

TEST_CASE("an output that is read in parts gives each line the numbers that it has alone", "[numbers]") {
  Random random(8);
  std::string output;
  std::vector<std::pair<std::string, double>> expected;
  for (std::size_t index = 0; index < many_lines / 2 + 7; ++index) {
    const std::string name = "case_" + std::to_string(index);
    const auto value = random.below(900);
    // In the second form a number takes its name from the line above, which another part may hold.
    output += name + (random.below(2) == 0 ? ": " + std::to_string(value) + " ms\n\n"
                                           : ":\n" + std::to_string(value) + " ms\n");
    expected.emplace_back(name, value);
  }
  const auto readings = extract({{"stdout", output}}, {}).readings;
  CHECK(std::ranges::equal(readings, expected, [](const Reading& reading, const auto& wanted) {
    return reading.name == wanted.first && reading.value == wanted.second && reading.unit == "ms";
  }));
}

}  // namespace
}  // namespace holdfast::numbers
