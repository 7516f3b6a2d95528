#include "engine/numbers/failed_requests.hpp"

#include "engine/base/text.hpp"
#include "engine/numbers/lines.hpp"

namespace holdfast::numbers {
namespace {

/// The sum of the counts in the line, which are the groups that took part.
double count_in(const Regex& pattern, std::string_view line) {
  double sum = 0;
  const auto match = pattern.find(line);
  for (std::size_t group = 1; group < match.size(); ++group)
    sum += match[group].empty() ? 0 : std::stod(std::string(match[group]));
  return sum;
}

}  // namespace

std::vector<FailedRequests> failed_requests(const std::vector<Stream>& streams) {
  static const Regex sign(R"(Non-2xx|Socket errors|Failed requests|(?:code|Error) distribution|_failed)");
  static const Regex counted(
      // wrk and ab
      R"(^\s*(?:(?:Non-2xx (?:or 3xx )?responses|Failed requests): +(\d{1,15})|)"
      R"(Socket errors: connect (\d{1,15}), read (\d{1,15}), write (\d{1,15}), timeout (\d{1,15})|)"
      // hey and oha
      R"(\[[45]\d\d\]\s+(\d{1,15}) responses|)"
      // k6, whose rates count what failed
      R"(\S? *(?:http_req|checks)_failed\.*: +[\d.]+% +(?:✓ +)?(\d{1,15})))");
  static const Regex error_row(R"(^\s+\[(\d{1,15})\]\s)");
  static const Regex k6_json(R"re("http_req_failed": *\{[^}]*"passes": *([1-9]\d{0,14}))re");
  std::vector<FailedRequests> found;
  for (const auto& stream : streams) {
    if (!sign.found_in(stream.text)) continue;
    if (const double count = count_in(k6_json, stream.text); count > 0)
      found.push_back({count, "http_req_failed", std::string(stream.name)});
    bool in_errors = false;
    for (const auto& line : visible_lines({stream}, {})) {
      in_errors = trim(line.text) == "Error distribution:" || (in_errors && error_row.found_in(line.text));
      // oha cuts off the requests that are under way when its time is up.
      if (contains(line.text, "aborted due to deadline")) continue;
      if (const double count = count_in(in_errors ? error_row : counted, line.text); count > 0)
        found.push_back({count, std::string(trim(line.text)), std::string(stream.name), line.number});
    }
  }
  return found;
}

}  // namespace holdfast::numbers
