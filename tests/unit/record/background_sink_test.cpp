#include "engine/record/background_sink.hpp"

#include "engine/base/random.hpp"
#include "support/catch.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::checks::record {
namespace {

TEST_CASE("a background_sink delivers every byte in order, however it is cut and drained", "[record]") {
  Random random(5);
  std::string sent;
  std::string received;
  BackgroundSink background_sink([&](std::string_view bytes) { received += bytes; });
  for (int piece = 0; piece < 200; ++piece) {
    const std::string bytes(random.below(200'000), static_cast<char>(piece));
    sent += bytes;
    background_sink.write(bytes);
    if (random.below(50) > 0) continue;
    background_sink.drain();
    REQUIRE(received.size() == sent.size());
  }
  background_sink.drain();
  CHECK((received == sent));
}

TEST_CASE("what a background_sink's sink throws reaches the writer", "[record]") {
  const std::string bytes(GENERATE(1U, 1U << 20), 'x');
  BackgroundSink background_sink([](std::string_view /*bytes*/) { throw Error("the disk is full"); });
  const auto send = [&] {
    for (int piece = 0; piece < 20; ++piece) background_sink.write(bytes);
    background_sink.drain();
  };
  CHECK_THROWS_WITH(send(), "the disk is full");
}

}  // namespace
}  // namespace holdfast::checks::record
