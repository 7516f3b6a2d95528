#pragma once

#include <cstdint>
#include <vector>

#include "engine/base/name_index.hpp"
#include "engine/testreports/report.hpp"
#include <holdfast/checks/flake/observations.hpp>

namespace holdfast::checks::flake {

/// The tests that have passed once in every report so far, which in a large suite is nearly all. Their
/// tallies differ only in names and places, so they share one, and take a quarter of the memory.
/// A test is known by its number, which counts from 0 in the order of the first report.
class SteadyTests {
 public:
  /// Notes the test's case in the next report. False if the test is not steady, or ends being so by this
  /// case.
  bool note(std::size_t number, const testreports::Case& test);
  /// Those that the next report has not listed.
  std::vector<std::size_t> absent() const;
  /// Ends that report, and gives the shared tally, in which the caller counts the pass.
  TestTally& end_report();

  bool has(std::size_t number) const { return number < rows_.size() && rows_[number].reports > 0; }
  /// The tally of a test that is steady no longer, as it stood after the last report.
  TestTally release(std::size_t number, std::string_view id);

 private:
  struct Row {
    int reports = 0;  ///< that have listed it; 0 if it is not steady
    int line = 0;
    int column = 0;
    // In `words_`.
    std::uint32_t group = 0;
    std::uint32_t file = 0;
    std::uint32_t name_length = 0;  ///< its name is the end of its id
  };

  int reports_ = 0;
  TestTally shared_;
  std::vector<Row> rows_;
  NameIndex words_;
};

}  // namespace holdfast::checks::flake
