#include "engine/base/text.hpp"
#include "support/catch.hpp"
#include <holdfast/numbers/units.hpp>

using namespace holdfast;
using namespace holdfast::numbers;

namespace {

std::string typed(std::string_view text) {
  const auto quantity = parse_quantity(text);
  return quantity ? format_quantity(quantity->value, quantity->unit) : quantity.error();
}

}  // namespace

TEST_CASE("quantities are read as people type them", "[numbers]") {
  for (const auto* text :
       {"40 ms", "40ms", "40 MS", " 40\tms ", "40\u00A0ms", "4e1 ms", "+40.0 ms", "40,0 ms"}) {
    CHECK(typed(text) == "40 ms");
  }
  for (const auto* text : {"1,000,000", "1_000_000", "1 000 000", "1'000'000", "1.000.000,0", "1e6"}) {
    CHECK(typed(text) == "1000000");
  }
  CHECK(typed("10 %") == "10%");
  CHECK(typed("1,5 s") == "1.5 s");
  CHECK(typed("0,125 s") == "0.125 s");
  CHECK(typed("1,500.5 s") == "1500 s");
  CHECK(typed("-.5") == "-0.5");
  CHECK(typed("1m30s") == "90 s");
  CHECK(typed("3.2×") == "3.2×");
  CHECK(typed("2 MS/s") == "2 MS/s");
}

TEST_CASE("a quantity that could mean two things gives both spellings", "[numbers]") {
  CHECK(contains(typed("2 Mb"), "2 MB or 2 Mbit"));
  CHECK(contains(typed("900 mb/s"), "900 MB/s or 900 Mbit/s"));
  CHECK(contains(typed("1,500 s"), "1500 s or 1.500 s"));
  for (const auto* text :
       {"", "fast", "nan", "inf", "1e999", "1.2.3", "1,2,3", "5-6", "40 ms 3", "0x10", "1 2"}) {
    INFO(text);
    CHECK_FALSE(parse_quantity(text));
  }
}

TEST_CASE("durations and fractions", "[numbers]") {
  CHECK(parse_duration("90")->count() == 90);
  CHECK(parse_duration("500 MS")->count() == 0.5);
  CHECK(parse_duration("10M")->count() == 600);
  CHECK(parse_duration("1h30m")->count() == 5400);
  CHECK(parse_duration("2 minutes")->count() == 120);
  for (const auto* text : {"0", "-1s", "5 MB", "soon", "1h30", "1e30", "5%"})
    CHECK_FALSE(parse_duration(text));
  CHECK(*parse_fraction("10 %") == 0.1);
  CHECK(*parse_fraction("0,1") == 0.1);
  CHECK(*parse_fraction("150%") == 1.5);
  CHECK(contains(parse_fraction("5").error(), "write 5%"));
  for (const auto* text : {"-1%", "2 ms", "%"}) CHECK_FALSE(parse_fraction(text));
}

TEST_CASE("units convert within what they measure", "[numbers]") {
  CHECK(convert(40000, "us", "ms") == 40);
  CHECK(convert(1, "\u00B5s", "\u03BCs") == 1);
  CHECK(convert(2, "ms", "ns/op") == 2e6);
  CHECK(convert(1, "KiB", "kB") == 1.024);
  CHECK(convert(2048, "kbytes", "MiB") == 2);
  CHECK(convert(3, "Megabytes", "MB") == 3);
  CHECK(convert(1.1, "G/s", "M/s") == 1100);
  CHECK(convert(5, "ops/sec", "ops/s") == 5);
  CHECK(convert(5, "ops/ms", "Hz") == 5000);
  CHECK(convert(2, "Kops/s", "ops per second") == 2000);
  CHECK(convert(2, "k req/s", "rps") == 2000);
  CHECK(convert(800, "Mbit/s", "MB/s") == 100);
  CHECK(convert(1, "Gb/s", "Mbps") == 1000);
  CHECK(convert(12, "k", "") == 12000);
  CHECK(convert(3, "×", "") == 3);
  CHECK(convert(3, "allocs/op", "allocs") == 3);
  CHECK_FALSE(convert(1, "Mb/s", "MB/s"));
  CHECK_FALSE(convert(1, "ms", "MB"));
  CHECK_FALSE(convert(1, "ms", ""));
  CHECK_FALSE(convert(1, "%", ""));
  CHECK_FALSE(convert(1, "MB/s", "ops/s"));
  CHECK_FALSE(convert(1, "M", "s"));
}

TEST_CASE("the unit gives the direction, or none", "[numbers]") {
  for (const auto* unit : {"ms", "ns/op", "B/op", "MiB", "ns/byte"})
    CHECK(better_by_unit(unit) == Better::lower);
  for (const auto* unit : {"MB/s", "ops/sec", "M/s", "MS/s", "fps"})
    CHECK(better_by_unit(unit) == Better::higher);
  for (const auto* unit : {"", "%", "k", "x", "widgets"}) CHECK(better_by_unit(unit) == Better::unknown);
}
