// What `prove -v` prints: each file's TAP, between a heading and prove's own verdict on that file.
#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

/// The file's TAP, without the "ok" that prove adds. A file that fails gets other words, which are no TAP.
std::string_view without_closing_ok(std::string_view section) {
  static const Regex closing(R"((?m)^ok(?: +\d+ m?s(?: \(.*\))?)?\r?$)");
  const auto found = closing.find_all(section);
  if (found.empty()) return section;
  return section.substr(0, static_cast<std::size_t>(found.back()[0].data() - section.data()));
}

void read_test_file(std::string_view file, std::string_view section, Report& whole) {
  static const Regex failed(R"((?m)^(?:Dubious, test returned .*|Failed \d+/\d+ subtests|No subtests run))");
  const auto complaint = failed.find(section);
  if (complaint.empty() && !looks_like_tap(section) && contains(section, "skipped")) {
    whole.cases.push_back({.id = nested("", file), .name = std::string(file), .skipped = 1});
    return;
  }
  Report part = read_tap(complaint.empty() ? without_closing_ok(section) : section);
  const bool explained = std::ranges::any_of(part.cases, [](const Case& test) { return test.failed > 0; });
  if (!complaint.empty() && !explained) part.stray_failures.emplace_back(trim(complaint[0]));
  for (auto& test : part.cases) {
    test.id = nested(file, test.id);
    whole.cases.push_back(std::move(test));
  }
  enforce_limits(whole.cases.size(), 0);
  for (const auto& stray : part.stray_failures)
    whole.stray_failures.push_back(fmt::format("{}: {}", file, stray));
  for (const auto& defect : part.defects)
    whole.defects.push_back({defect.flaw, fmt::format("{}: {}", file, defect.message)});
}

}  // namespace

std::optional<Report> read_prove(std::string_view text) {
  if (!contains(text, " ..")) return std::nullopt;
  // "t/cart.t ..... ", with a clock before it under --timer.
  static const Regex file_heading(R"((?m)^(?:\[\d\d:\d\d:\d\d\] )?([^\s#]\S*) \.{2,}(?: |\r?$))");
  static const Regex totals(R"((?m)^(?:All tests successful\.|Test Summary Report|Files=\d+, Tests=))");
  const auto offset = [&](std::string_view part) {
    return static_cast<std::size_t>(part.data() - text.data());
  };
  const auto first = file_heading.find(text);
  // Other programs print "building ... ", but without a path before it or prove's totals after it.
  if (first.empty() || !(first[1].ends_with(".t") || contains(text, "\nFiles="))) return std::nullopt;
  const std::size_t start = offset(first[0]);
  if (looks_like_tap(text.substr(0, start)) || !looks_like_tap(text.substr(start))) return std::nullopt;

  const auto summary = totals.find(text);
  const std::size_t end = summary.empty() ? text.size() : offset(summary[0]);
  auto headings = file_heading.find_all(text.substr(0, end));
  // prove pads its headings to one width, which tells them from a test's own "loading ... ".
  const auto width = [](const Regex::Match& heading) { return trim(heading[0]).size(); };
  std::erase_if(headings, [&](const Regex::Match& heading) { return width(heading) != width(first); });
  Report report;
  for (std::size_t at = 0; at < headings.size(); ++at) {
    const std::size_t from = offset(headings[at][0]) + headings[at][0].size();
    const std::size_t to = at + 1 < headings.size() ? offset(headings[at + 1][0]) : end;
    read_test_file(headings[at][1], text.substr(from, to - from), report);
  }
  const bool explained = !report.stray_failures.empty() || !report.defects.empty() ||
                         std::ranges::any_of(report.cases, [](const Case& test) { return test.failed > 0; });
  if (!contains(text.substr(end), "\nResult: ") && report.defects.empty()) {
    report.defects.push_back({Flaw::cut_off, "prove's output is cut off before its result"});
  } else if (contains(text.substr(end), "\nResult: FAIL") && !explained) {
    report.stray_failures.emplace_back("prove's result is FAIL");
  }
  return report;
}

}  // namespace holdfast::testreports
