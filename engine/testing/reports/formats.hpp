#pragma once
// A format is one file with its reader, and one row in report.cpp.

#include "engine/testing/reports/report.hpp"
#include <holdfast/base/result.hpp>

namespace holdfast::testreports {

// Each gives none for text that is not in its format.
std::optional<Report> read_printed_junit(std::string_view text);
std::optional<Report> read_jest(std::string_view text);
std::optional<Report> read_go(std::string_view text);
std::optional<Report> read_prove(std::string_view text);
std::optional<Report> read_printed_tap(std::string_view text);
std::optional<Report> read_libtest(std::string_view text);
std::optional<Report> read_vitest(std::string_view text);

Report read_junit(std::string_view text);
bool looks_like_tap(std::string_view text);
Report read_tap(std::string_view text);
/// What `--list` prints.
Report read_libtest_list(std::string_view text);

/// The most of a name, or of a path of suites, that goes into an id.
inline constexpr std::size_t name_limit = 1000;

/// `name` inside the suites of `path`.
std::string nested(std::string_view path, std::string_view name);
/// Throws an Error once a report has more cases or levels than the limits allow.
void enforce_limits(std::size_t cases, std::size_t depth);
/// Fills in a failed case's message and detail. `stated` is the runner's own summary, which may be empty.
void describe_failure(Case& test, std::string_view stated, std::string_view output);

/// Whether a runner's word for a failure says that a signal or a time limit ended the test.
bool means_crash(std::string_view status);

/// Calls `take` with each line, until it returns false. Unlike split_lines() it needs no memory.
template <typename Take>
void for_each_line(std::string_view text, Take take) {
  while (!text.empty()) {
    const auto end = text.find('\n');
    auto line = text.substr(0, end);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (!take(line) || end == std::string_view::npos) return;
    text.remove_prefix(end + 1);
  }
}

}  // namespace holdfast::testreports
