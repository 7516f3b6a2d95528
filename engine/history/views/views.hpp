#pragma once
// An Overview for people and for scripts.

#include <functional>
#include <string>
#include <string_view>

#include "engine/history/trends/overview.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::history::views {

std::string terminal(const Overview& overview, bool verbose);
std::string markdown(const Overview& overview);
std::string page(const Overview& overview);
/// In pieces, since it can be hundreds of megabytes.
void json(const Overview& overview, const std::function<void(std::string_view)>& write);

// The words that they share, not yet escaped.
/// "412 runs of 398 commits, from 2026-01-03 to 2026-12-29"
std::string extent(const Overview& overview);
/// "12% slower"; "steady" for zero.
std::string movement(const Series& series, double change);
std::string overall_movement(const Series& series);
/// Its check, and its machine if it has one.
std::string origin_of(const Series& series);
/// "worse", "better", "other" or "steady"
std::string_view tone_of(const Series& series, double change);
std::string latest_value(const Series& series);
/// The trend in `count` stretches or fewer, each as its median.
std::vector<double> condensed(const Overview& overview, const Series& series, std::size_t count);

report::Table numbers_table(const Overview& overview);
report::Table quarantine_table(const Overview& overview);

/// "muted until 2027-03-01"; empty with no entry.
std::string quarantine_of(const TestTimeline& test);

// Parts of the page, as markup.
std::string commit_anchor(const Overview& overview, const Run& run);
/// The attributes by which the page's filter and its switch find an item.
std::string findable(const std::string& check, const std::string& name);
std::string sparkline(const std::vector<double>& levels);
/// A row for each test that has failed, the slowest tests, and those that slowed.
std::string tests_sections(const Overview& overview);
/// Inline SVG of the trend, its band and its change points.
std::string chart(const Overview& overview, const Series& series, std::size_t most_points);

}  // namespace holdfast::history::views
