#pragma once
// The pieces that the HTML page is put together from.

#include <string>
#include <string_view>

#include <holdfast/report/model.hpp>

namespace holdfast::writers::html {

/// Escaped, on one line, and cut after `bytes`.
std::string text(std::string_view content, std::size_t bytes = 2000);
/// `content` is markup. Nothing at all if it is empty.
std::string tag(std::string_view name, std::string_view classes, std::string_view content);
/// A sign and a word, so that the verdict does not rest on its colour.
std::string badge(report::Verdict verdict, std::string_view word);
/// `content` behind a summary line, which a browser does not lay out until it is opened.
std::string folded(std::string_view summary, std::string_view content);
/// Says how many of `total` were not shown; nothing if all were.
std::string left_out(std::size_t total, std::size_t shown);
/// The first thousand rows.
std::string table(const report::Table& content);

std::string changes_part(const report::CheckResult& check);
/// Those that were not compared with a base.
std::string numbers_part(const report::CheckResult& check);
std::string tests_part(const report::CheckResult& check);
std::string profiles_part(const report::CheckResult& check);
/// What a page with a profiles_part() needs.
std::string_view flame_script();
std::string_view flame_style();

/// All but the title is markup.
struct Page {
  std::string title{};
  std::string_view style{};  ///< on top of what every page has
  std::string body_attributes{};
  std::string body{};
  std::string_view script{};
};
std::string document(const Page& page);

// Inline SVG. Positions across are percentages, so a plot fits any width while its text keeps its size.
/// Each sample in the order of the runs, with the base's and with the limits.
std::string samples_plot(const report::Number& number);
/// The change and its interval against the threshold.
std::string change_plot(const report::Comparison& comparison);
/// One row of the tests-by-runs grid, `columns` cells wide, from the letters of report::Test::history.
std::string history_plot(std::string_view history, std::size_t columns);

}  // namespace holdfast::writers::html
