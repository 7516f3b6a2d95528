#pragma once
// From what one run printed to named numbers that can be lined up with another run's.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/numbers/options.hpp>
#include <holdfast/numbers/units.hpp>

namespace holdfast::numbers {

struct Stream {
  std::string_view name;  ///< "stdout", "stderr" or "report"
  std::string_view text;
};

/// What else a number's commas could mean, which were taken to part its thousands.
enum class Ambiguity { none, list, decimal_comma };

struct Reading {
  std::string name{};  ///< unique within one run, and the same in every run
  double value = 0;    ///< finite, in `unit`
  std::string unit{};  ///< as printed; it may rescale from run to run
  double step = 0;     ///< what one in the last printed digit is worth, in `unit`; 0 if not rounded
  Better better = Better::unknown;
  std::string stream{};
  int line = 0;            ///< from 1; 0 if unknown
  bool secondary = false;  ///< a harness's NAME:measure, which a glob reaches only if it has the colon
  /// Tells the same number in another run, where `name` depends on what else was printed or on a unit's
  /// scale.
  std::string identity{};
  /// The benchmark's name as its harness printed it, and its package, test case or group. Empty for a number
  /// that is no harness's.
  std::string benchmark{};
  std::string scope{};
  /// Where `unit` is partly from a label, a heading or brackets: what stood with the digits. A rule may use
  /// either.
  std::optional<std::string> own_unit{};
  Ambiguity ambiguity = Ambiguity::none;
  std::string long_digits{};  ///< of a whole number that is too long for `value` to hold exactly
};

/// One line of output with its numbers masked.
struct ShapeLine {
  std::string mask{};
  std::string text{};
  std::string stream{};
  int line = 0;
  std::string context{};  ///< what its numbers' meaning depends on: their heading, and maybe their position
};

struct Extraction {
  std::string format{};  ///< the harness that was recognised; "text" or "json" if none was
  std::vector<Reading> readings{};
  std::vector<std::string> errors{};  ///< rows that report an error, or a value that is not finite
  std::vector<ShapeLine> shape{};
  std::vector<std::string> unmeasured{};    ///< the benchmarks that a harness names as skipped or failed
  std::vector<std::string> unread{};        ///< lines that look like a harness's results, but were not read
  std::vector<std::string> read_as_text{};  ///< JSON that is not valid
  bool may_have_decimal_comma = false;
};

std::vector<std::string> format_names();
/// Throws Error on an unknown format, and beyond 64 MiB, a million lines or a million numbers.
Extraction extract(const std::vector<Stream>& streams, const ExtractOptions& options);

/// The first difference between two runs, other than in their numbers. A line that one run lacks is none.
struct ShapeChange {
  std::optional<ShapeLine> expected{};
  std::optional<ShapeLine> found{};
};

/// None only if both runs have the same names, in convertible units, and each name surely means the same
/// number in both.
std::optional<ShapeChange> compare_shapes(const Extraction& first, const Extraction& other);

/// Whether a key of `hold`, taken as a glob, reaches this number.
bool glob_reaches(std::string_view glob, std::string_view name, bool secondary);

/// The number, with any unit, in the first group (or else the whole) of the last match of `pattern` in the
/// streams, colour codes removed. Its name is left empty.
Result<Reading> match_last(const std::vector<Stream>& streams, const Regex& pattern,
                           DecimalMark decimal_mark = DecimalMark::unknown);

}  // namespace holdfast::numbers
