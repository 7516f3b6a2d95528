#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/numbers/digits.hpp"
#include "engine/numbers/text/labels.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::numbers {
namespace {

const Regex& moment_pattern() {
  static const Regex pattern = [] {
    const std::string month =
        "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|"
        "Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)";
    const std::string weekday = "(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? +)";
    const std::string year = R"((?:19|20)\d\d)";
    const std::string clock = R"([0-2]?\d:[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm]\b)?)"
                              R"((?:Z|[+-]\d\d:?\d\d| [+-]\d{4}\b)?)";
    const std::string date = join({year + R"([-/][01]\d[-/][0-3]\d)",               //
                                   R"([0-3]?\d[/.][0-3]?\d[/.])" + year + R"(\b)",  //
                                   R"([0-3]?\d[ /-])" + month + "[ /-]" + year,     //
                                   month + R"( +[0-3]?\d,? )" + year + R"(\b)"},
                                  "|");
    return Regex(
        R"(\b(?:)" +
        join({weekday + "?(?:" + date + ")(?:(?:[T_:]|,? +)" + clock + ")?",
              weekday + "?" + month + R"( +[0-3]?\d )" + clock + "(?:(?: [A-Z]{3,5})? " + year + ")?",
              year + R"([01]\d[0-3]\d[T_-]\d{6}Z?)",  //
              R"(0x(?:0000)?[57][0-9a-f]{11}\b)",     //
              "(" + clock + ")"},
             "|") +
        ")");
  }();
  return pattern;
}

/// A lone h:mm:ss is a time of day unless its form, or the words before it, say otherwise.
bool is_time_of_day(std::string_view before, std::string_view clock, std::string_view after) {
  const char next = char_at(after, 0);
  if (is_digit(next) || (next == '.' && is_digit(char_at(after, 1))) || clock.starts_with("0:")) return false;
  if (before.ends_with('.')) return false;
  static const Regex elapsed(
      R"((?i)(elapsed|took|duration|run ?time|total time|\btotal|\breal|\bin)\b[^0-9]*$)");
  static const Regex duration_label(
      R"((?i)(?:^|[^a-z])(?:wall|user|sys|cpu|latency|spent)(?:[ _]?time)?[\s:=]+$)");
  static const Regex time_label(R"((?i)time[\s:=]+$)");
  static const Regex moment_label(
      R"((?i)(?:start|end|finish|stop|current|local|date|boot)\w*[ _]?time[\s:=]+$)");
  before = before.substr(before.size() - std::min<std::size_t>(before.size(), 60));
  if (after.starts_with("elapsed") || elapsed.found_in(before)) return false;
  if (clock.find_first_not_of("0123456789:") != std::string_view::npos) return true;
  // "Time: 14:05:09" and "time: 09:30" are clocks, but a clock seldom prints "time: 1:10".
  const bool minutes_and_seconds = clock.size() <= 5 && !clock.starts_with('0');
  return !duration_label.found_in(before) &&
         !(minutes_and_seconds && time_label.found_in(before) && !moment_label.found_in(before));
}

}  // namespace

std::string hide_moments(std::string_view text) {
  std::string result(text);
  for (std::size_t from = 0;;) {
    const auto match = moment_pattern().find(text, from);
    if (match.empty()) return result;
    const auto at = static_cast<std::size_t>(match[0].data() - text.data());
    from = at + match[0].size();
    if (match[1].empty() || is_time_of_day(text.substr(0, at), match[1], text.substr(from))) {
      result.replace(at, match[0].size(), match[0].size(), hidden_mark);
    } else {
      from = std::min(text.find_first_not_of("0123456789:.", from), text.size());
    }
  }
}

}  // namespace holdfast::numbers
