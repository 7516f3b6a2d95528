#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include <holdfast/base/result.hpp>

namespace holdfast {

using Seconds = std::chrono::duration<double>;
/// A day in UTC.
using Date = std::chrono::sys_days;

/// Reads YYYY-MM-DD, and nothing else: other orders mean different days in different countries.
Result<Date> parse_date(std::string_view text);
std::string format_date(Date date);
/// "2027-03-01T09:30:00Z"
std::string format_timestamp(std::chrono::system_clock::time_point time);
/// "12 ms", "3.4 s", "2m 05s"
std::string format_duration(Seconds duration);

}  // namespace holdfast
