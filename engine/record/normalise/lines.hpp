#pragma once
// Tells the lines on which a test runner names a test, since what stands in a name is never noise.

#include "engine/record/normalise/scan.hpp"

namespace holdfast::normalise {

enum class LineKind {
  other,
  name,    ///< a test's name and no timing: `ok 1 - name`, `[ RUN      ] name`
  result,  ///< a name, then perhaps a timing in brackets: `--- PASS: name (0.01s)`
  ticked,  ///< the same after a tick or a cross, where runners leave out short timings
  ctest,   ///< `1/6 Test #1: name ....   Passed    0.01 sec`
};

struct Line {
  std::size_t start = 0;
  std::size_t indented = 0;  ///< its first byte that is no blank
  std::size_t end = 0;       ///< its line end
  LineKind kind = LineKind::other;
};

/// Finds the line around each of a rising series of positions, reading no line twice.
class Lines {
 public:
  explicit Lines(const Block& block) : block_(block) {}
  const Line& around(std::size_t at);

 private:
  const Block& block_;
  Line line_;
};

}  // namespace holdfast::normalise
