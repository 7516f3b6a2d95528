#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <holdfast/base/result.hpp>
#include <holdfast/base/time.hpp>

namespace holdfast::numbers {

enum class Better { unknown, lower, higher };

struct Quantity {
  double value = 0;
  std::string unit{};  ///< as written ("ms", "MB/s", "%"); empty for a bare number
};

/// A quantity as people type it: "40 ms", "40ms", "40 MS", "10 %", "1,5 s", "2 MiB", "1,000,000", "5m".
/// What could mean two things ("2 Mb", "1,500 s") fails with a message that gives both spellings.
Result<Quantity> parse_quantity(std::string_view text);
/// Positive. A bare number is seconds, and "m" is minutes: "90", "1.5s", "500 ms", "10m", "1h30m".
Result<Seconds> parse_duration(std::string_view text);
/// Not negative: "10%" and "0.1" are both 0.1. A bare number above 1 fails, and suggests the % sign.
Result<double> parse_fraction(std::string_view text);

/// `value` in the unit `to`; none if the two measure different things. A time or size per operation or
/// iteration ("ns/op") converts like a plain time or size.
std::optional<double> convert(double value, std::string_view from, std::string_view to);
/// Lower for times and sizes, higher for rates, and otherwise unknown.
Better better_by_unit(std::string_view unit);
bool is_time(std::string_view unit);

/// About four significant digits, with the unit: "37.21 ms", "1204 MB/s", "12%". Whole numbers keep all
/// their digits. It never rescales.
std::string format_quantity(double value, std::string_view unit);

}  // namespace holdfast::numbers
