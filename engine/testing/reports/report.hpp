#pragma once
// What a test runner said about one run, whatever the format it said it in.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/base/provenance.hpp>

namespace holdfast::testreports {

inline constexpr std::size_t nesting_limit = 100;
inline constexpr std::size_t case_limit = 1'000'000;
/// Joins the suites in a test's id.
inline constexpr std::string_view suite_separator = " > ";

/// The message of a failure of which a report keeps nothing.
inline constexpr std::string_view unknown_attempt = "an attempt failed, and the runner tried again";

/// One test in one run. It may have been tried more than once.
struct Case {
  std::string id{};     ///< the same in every run: "suite > class.name"
  std::string name{};   ///< as the runner wrote it, for selecting it
  std::string group{};  ///< its class or package
  int position = 1;     ///< among the cases that would otherwise share its id
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  double seconds = 0;
  bool crashed = false;   ///< the runner says that a signal or its time limit ended it
  std::string message{};  ///< why it failed, in one line
  std::string detail{};
  Place place{};  ///< as the report spells it
  /// Another case with this id is another attempt at the same test, not a second test.
  bool repeatable = false;
  /// It failed only because tests inside it did. Their ids are this one's, a slash and more.
  bool through_subtests = false;
  std::vector<std::string> prerequisites{};  ///< in a list: the ids of tests that it must follow
};

enum class Flaw { empty, cut_off, unreadable, too_large, no_cases, incomplete, cached };

struct Defect {
  Flaw flaw = Flaw::empty;
  std::string message{};
};

struct Report {
  std::string format{};       ///< "JUnit XML", "TAP", …
  std::vector<Case> cases{};  ///< in the report's order
  /// Failures that no test accounts for: a build, a suite's own hook, a panic.
  std::vector<std::string> stray_failures{};
  /// Why the report cannot be taken for a whole, sound run.
  std::vector<Defect> defects{};
  std::size_t header_failures = 0;  ///< how many of `stray_failures` only a header's count shows
};

/// One file, in any of the formats. Pass the result through combine().
Report read_file(std::string_view text);
/// The report that a run printed, if it printed one. Pass the result through combine().
std::optional<Report> read_output(std::string_view out);
/// The parts of one run as one report, in which every id is unique.
Report combine(std::vector<Report> parts);

/// Adds to a report what only the console shows, and returns any defect that it reveals.
std::optional<Defect> apply_console(Report& report, std::string_view out, std::string_view err,
                                    bool run_failed);
/// What a runner's console says when it ran nothing, or replayed old results, and still exits with 0.
std::optional<Defect> idle_run(std::string_view out, std::string_view err);

}  // namespace holdfast::testreports
