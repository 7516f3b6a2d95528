#include "engine/checks/flake/steady_tests.hpp"

#include <utility>

namespace holdfast::checks::flake {

bool SteadyTests::note(std::size_t number, const testreports::Case& test) {
  if (test.passed != 1 || test.failed != 0 || test.skipped != 0 || test.position != 1) return false;
  if (reports_ == 0 && number >= rows_.size() && !test.id.empty() && test.id.ends_with(test.name)) {
    rows_.resize(number);
    rows_.push_back({.reports = 1,
                     .line = test.place.line,
                     .column = test.place.column,
                     .group = static_cast<std::uint32_t>(words_.add(test.group).number),
                     .file = static_cast<std::uint32_t>(words_.add(test.place.file).number),
                     .name_length = static_cast<std::uint32_t>(test.name.size())});
    return true;
  }
  if (!has(number)) return false;
  Row& row = rows_[number];
  // Until a report names a test's file, each one gives the test its place anew.
  if (words_[row.file].empty() && test.place != Place{"", row.line, row.column}) return false;
  ++row.reports;
  return true;
}

std::vector<std::size_t> SteadyTests::absent() const {
  std::vector<std::size_t> numbers;
  for (std::size_t number = 0; number < rows_.size(); ++number) {
    if (has(number) && rows_[number].reports == reports_) numbers.push_back(number);
  }
  return numbers;
}

TestTally& SteadyTests::end_report() {
  ++reports_;
  return shared_;
}

TestTally SteadyTests::release(std::size_t number, std::string_view id) {
  const Row row = std::exchange(rows_[number], {});
  TestTally tally = shared_;
  tally.name = {std::string(id), std::string(id.substr(id.size() - row.name_length)),
                std::string(words_[row.group])};
  tally.place = {std::string(words_[row.file]), row.line, row.column};
  return tally;
}

}  // namespace holdfast::checks::flake
