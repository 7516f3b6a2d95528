#include "engine/profile/subject.hpp"

#include "support/catch.hpp"

namespace {

/// For runs of one second, each of which spent this part of it on a CPU.
double busy_part_of(const std::vector<double>& parts) {
  namespace bench = holdfast::checks::bench;
  bench::Series series;
  std::vector<bench::Pair> pairs;
  pairs.reserve(parts.size());
  for (const double part : parts) {
    series.values.push_back(1);
    pairs.push_back({.head = {.wall = holdfast::Seconds(1), .cpu = holdfast::Seconds(part)}});
  }
  return bench::profile::busy_part(series, pairs, &bench::Pair::head);
}

}  // namespace

TEST_CASE("one odd run does not hide waiting, and a neighbour in most does not invent it", "[profile]") {
  CHECK(busy_part_of({0.1, 0.1, 0.98, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1}) == Approx(0.1));
  CHECK(busy_part_of({0.5, 1, 0.4, 0.5, 1, 0.6, 0.5, 1, 0.3}) == Approx(1));
  CHECK(busy_part_of({0.5, 1}) == Approx(1));
  CHECK(busy_part_of({}) == Approx(1));
}
