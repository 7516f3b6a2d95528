#include <cmath>

#include <fmt/format.h>

#include <holdfast/base/regex.hpp>
#include <holdfast/base/time.hpp>

namespace holdfast {

Result<Date> parse_date(std::string_view text) {
  static const Regex form(R"(^(\d{4})-(\d\d?)-(\d\d?)$)");
  const auto parts = form.find(text);
  if (parts.empty()) return Failure{fmt::format("'{}' is not a date: write it as YYYY-MM-DD", text)};
  const auto part = [&](std::size_t index) { return std::stoi(std::string(parts[index])); };
  const auto date = std::chrono::year(part(1)) / part(2) / part(3);
  if (!date.ok()) return Failure{fmt::format("there is no such day as {}", text)};
  return Date(date);
}

std::string format_date(Date date) {
  const std::chrono::year_month_day parts(date);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(parts.year()),
                     static_cast<unsigned>(parts.month()), static_cast<unsigned>(parts.day()));
}

std::string format_timestamp(std::chrono::system_clock::time_point time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const auto second = std::chrono::floor<std::chrono::seconds>(time - day).count();
  return fmt::format("{}T{:02}:{:02}:{:02}Z", format_date(day), second / 3600, second / 60 % 60, second % 60);
}

std::string format_duration(Seconds duration) {
  const double seconds = duration.count();
  if (seconds < 0.00995) return fmt::format("{:.1f} ms", seconds * 1000);
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 59.5) return fmt::format("{:g} s", std::round(seconds * 10) / 10);
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}m {:02}s", whole / 60, whole % 60);
  return fmt::format("{}h {:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace holdfast
