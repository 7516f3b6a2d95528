#include "engine/checks/record/conveyor.hpp"

#include "engine/base/random.hpp"
#include "support/catch.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::checks::record {
namespace {

TEST_CASE("a conveyor delivers every byte in order, however it is cut and drained", "[record]") {
  Random random(5);
  std::string sent;
  std::string received;
  Conveyor conveyor([&](std::string_view bytes) { received += bytes; });
  for (int piece = 0; piece < 200; ++piece) {
    const std::string bytes(random.below(200'000), static_cast<char>(piece));
    sent += bytes;
    conveyor.write(bytes);
    if (random.below(50) > 0) continue;
    conveyor.drain();
    REQUIRE(received.size() == sent.size());
  }
  conveyor.drain();
  CHECK((received == sent));
}

TEST_CASE("what a conveyor's sink throws reaches the writer", "[record]") {
  const std::string bytes(GENERATE(1U, 1U << 20), 'x');
  Conveyor conveyor([](std::string_view /*bytes*/) { throw Error("the disk is full"); });
  const auto send = [&] {
    for (int piece = 0; piece < 20; ++piece) conveyor.write(bytes);
    conveyor.drain();
  };
  CHECK_THROWS_WITH(send(), "the disk is full");
}

}  // namespace
}  // namespace holdfast::checks::record
