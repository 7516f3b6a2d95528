#pragma once
// Each number's course through the commits.

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/history/settings.hpp"
#include "engine/history/trends/timeline.hpp"
#include <holdfast/numbers/units.hpp>

namespace holdfast::history {

struct Point {
  std::uint32_t moment = 0;  ///< its place in the timeline
  std::uint32_t check = 0;   ///< where its run has it
  std::uint32_t column = 0;
  std::uint32_t from = 0;  ///< the point that it was chained to; itself for the first
  double value = 0;        ///< as measured, in the series' unit
  double trend = 0;        ///< what it would be on the first point's machine
  float ratio = 0;         ///< NaN if it was not paired
  float margin = 0;        ///< as a fraction
  float carried = 1;       ///< what runs that were pruned just before it added up to
  int pairs = 0;

  bool is_paired() const { return ratio > 0 && std::isfinite(ratio); }
};

struct ChangePoint {
  std::size_t before = 0;  ///< places in `points`
  std::size_t after = 0;
  double change = 0;  ///< a fraction, positive when it got worse or, if that is not known, higher
};

struct Series {
  std::string check{};
  std::string name{};
  std::string unit{};
  numbers::Better better = numbers::Better::unknown;
  std::string machine{};  ///< only where several kinds of machine measure each commit
  std::vector<std::string> former_names{};
  std::vector<Point> points{};
  bool is_paired = false;

  std::vector<ChangePoint> changes{};
  double overall = 0;         ///< from the first point to the last; zero if noise may explain that
  bool is_too_short = false;  ///< to tell its noise from a change
};

/// With their points and trends, in the order in which the newest runs have them.
std::vector<Series> series_in(const Timeline& timeline, const Lists& lists, const Settings& settings);
/// Only then can its ratios be chained.
bool is_positive(const Series& series);
/// Fills in `changes` and `overall`, and gives the series' own noise as the margin of points that have none.
void find_changes(const Timeline& timeline, Series& series);

}  // namespace holdfast::history
