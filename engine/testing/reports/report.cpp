#include "engine/testing/reports/report.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <unordered_map>

#include <fmt/format.h>

#include "engine/base/launcher.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

struct Reader {
  const char* format;
  std::optional<Report> (*read)(std::string_view);
};

constexpr std::array readers{Reader{"JUnit XML", read_printed_junit},
                             Reader{"Jest JSON", read_jest},
                             Reader{"go test -json", read_go},
                             Reader{"TAP", read_prove},
                             Reader{"TAP", read_printed_tap},
                             Reader{"cargo test", read_libtest},
                             Reader{"Vitest", read_vitest}};

std::optional<Report> read_as(const char* format, const auto& read, std::string_view text) try {
  std::optional<Report> report = read(text);
  if (report) report->format = format;
  return report;
} catch (const Error& error) {
  return Report{.format = format, .defects = {{Flaw::too_large, error.what()}}};
}

std::optional<Report> read_recognised(std::string_view text) {
  for (const auto& [format, read] : readers) {
    if (auto report = read_as(format, read, text)) return report;
  }
  return std::nullopt;
}

/// None if no launcher put anything before the lines.
std::optional<std::string> without_launcher(std::string_view text) {
  // Most output that is no report is spared the search for prefixes.
  static const Regex hint(R"(\b1\.\.\d|TAP version|"Action"|<testsuite)");
  if (!hint.found_in(text)) return std::nullopt;
  const auto lines = split_lines(text);
  const auto prefixes = launcher_prefixes(lines);
  if (prefixes.lengths.empty()) return std::nullopt;
  std::string peeled;
  for (std::size_t at = 0; at < lines.size(); ++at)
    peeled.append(lines[at].substr(prefixes.lengths[at])).append("\n");
  return peeled;
}

/// Runners print a parameter that they cannot show as its bytes or its address, which differ in each run.
void mask_addresses(std::string& id) {
  static const Regex bytes(R"((\d+-byte object) <[^>]*>)");
  static const Regex pointer(R"(\b0x0*[1-9a-fA-F][0-9a-fA-F]{9,11}\b)");
  static const Regex java_object(R"(([A-Z][\w$]*;?)@[0-9a-f]{6,8}\b)");
  if (contains(id, "-byte object")) id = bytes.replace_all(id, "\\1");
  if (contains(id, "0x")) id = pointer.replace_all(id, "0x…");
  if (contains(id, "@")) id = java_object.replace_all(id, "\\1@…");
}

void add_attempt(Case& test, Case attempt) {
  if ((test.failed == 0 || test.message == unknown_attempt) && attempt.failed > 0) {
    test.message = std::move(attempt.message);
    test.detail = std::move(attempt.detail);
  }
  if (attempt.failed > 0)
    test.through_subtests = attempt.through_subtests && (test.failed == 0 || test.through_subtests);
  test.passed += attempt.passed;
  test.failed += attempt.failed;
  test.skipped += attempt.skipped;
  test.crashed |= attempt.crashed;
}

void make_ids_unique(std::vector<Case>& cases) {
  std::unordered_map<std::string, std::size_t> ids;  // the places of the cases that are kept
  std::vector<int> namesakes(cases.size(), 1);
  for (std::size_t at = 0; at < cases.size(); ++at) {
    Case& test = cases[at];
    mask_addresses(test.id);
    const auto [entry, is_first] = ids.try_emplace(test.id, ids.size());
    const std::size_t first = entry->second;
    if (!is_first && test.repeatable) {
      add_attempt(cases[first], std::move(test));
      continue;
    }
    if (!is_first) {
      const std::string shared = test.id;
      do {
        test.position = ++namesakes[first];
        test.id = fmt::format("{} #{}", shared, test.position);
      } while (!ids.try_emplace(test.id, ids.size()).second);
    }
    if (const std::size_t place = ids.size() - 1; place != at) cases[place] = std::move(test);
  }
  cases.resize(ids.size());
}

}  // namespace

std::string nested(std::string_view path, std::string_view name) {
  std::string last = shorten(name, name_limit);
  if (path.empty()) return last;
  if (last.empty()) return std::string(path);
  return shorten(path, name_limit).append(suite_separator).append(last);
}

void enforce_limits(std::size_t cases, std::size_t depth) {
  if (cases > case_limit) throw Error(fmt::format("the report has more than {} cases", case_limit));
  if (depth > nesting_limit) throw Error(fmt::format("the report nests more than {} levels", nesting_limit));
}

std::optional<Report> read_output(std::string_view out) {
  out = without_byte_order_mark(out);
  const std::string uncoloured = contains(out, "\x1b") ? strip_ansi(out) : "";
  if (!uncoloured.empty()) out = uncoloured;
  if (out.empty()) return std::nullopt;
  if (auto report = read_recognised(out)) return report;
  const auto peeled = without_launcher(out);
  return peeled ? read_recognised(*peeled) : std::nullopt;
}

Report read_file(std::string_view text) {
  const auto content = trim(without_byte_order_mark(text));
  if (content.empty()) return {.defects = {{Flaw::empty, "the report is empty (zero bytes of content)"}}};
  const bool utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  if (utf16 || content.starts_with('<')) return *read_as("JUnit XML", read_junit, utf16 ? text : content);
  if (auto report = read_output(text)) return std::move(*report);
  return {.defects = {{Flaw::unreadable,
                       "the report is not JUnit XML, TAP, Jest's JSON or the output of go test -json"}}};
}

Report combine(std::vector<Report> parts) {
  Report whole;
  for (auto& part : parts) {
    if (whole.format.empty()) whole.format = part.format;
    std::ranges::move(part.stray_failures, std::back_inserter(whole.stray_failures));
    whole.header_failures += part.header_failures;
    std::ranges::move(part.defects, std::back_inserter(whole.defects));
    std::ranges::move(part.cases, std::back_inserter(whole.cases));
  }
  make_ids_unique(whole.cases);
  if (whole.cases.empty() && whole.defects.empty() && whole.stray_failures.size() == whole.header_failures) {
    // Counts with no case at all under them show an unsound report rather than a failure.
    whole.stray_failures.clear();
    whole.defects.push_back({Flaw::no_cases, "the report holds no test cases, so nothing ran"});
  }
  return whole;
}

}  // namespace holdfast::testreports
