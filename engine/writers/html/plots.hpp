#pragma once
// Inline SVG. Positions across are percentages, so a plot fits any width while its text keeps its size.

#include <string>
#include <string_view>

#include <holdfast/report/model.hpp>

namespace holdfast::writers::html {

/// Each sample in the order of the runs, with the base's and with the limits.
std::string samples_plot(const report::Number& number);
/// The change and its interval against the threshold.
std::string change_plot(const report::Comparison& comparison);
/// One row of the tests-by-runs grid, `columns` cells wide, from the letters of report::Test::history.
std::string history_plot(std::string_view history, std::size_t columns);

}  // namespace holdfast::writers::html
