#pragma once
// What the history keeps of one report. schemas/history.schema.json describes it as it is stored.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/base/text.hpp"
#include <holdfast/base/provenance.hpp>
#include <holdfast/base/result.hpp>
#include <holdfast/base/time.hpp>

namespace holdfast::history {

inline constexpr int format_version = 1;

/// Seconds since 1970.
using Time = std::uint64_t;
Date day_of(Time time);

/// Names hardly change from run to run, so they are stored apart, and a run refers to each list by its
/// digest.
using Lists = std::unordered_map<std::string, std::vector<std::string>>;
std::string add_list(Lists& lists, std::vector<std::string> items);

/// Columns of equal length, but that the last four may be empty. NaN stands for none.
struct Numbers {
  std::string names{};
  std::string units{};
  std::string better{};  ///< each is "lower", "higher" or ""
  std::vector<double> values{};
  std::vector<double> ratios{};   ///< to the run's base, from pairs
  std::vector<double> margins{};  ///< half the width of each ratio's interval
  std::vector<int> pairs{};       ///< behind each ratio
  std::vector<double> carried{};  ///< the product of the ratios of the runs before it that were pruned
};

struct TestOutcome {
  std::string id{};
  int passed = 0;
  int failed = 0;
  bool flaky = false;  ///< whether its failures were put down to chance
  std::string message{};
  double wasted_ms = 0;
};

struct Tests {
  std::vector<std::string> lists{};  ///< together, every test that ran
  int passes = 0;                    ///< of each test that is not among `others`
  std::vector<TestOutcome> others{};
  std::vector<int> timed{};  ///< the slowest and those that failed, by their places in `lists` end to end
  std::vector<double> ms{};  ///< one run of each of those
};

struct CheckRun {
  std::string name{};
  std::optional<Numbers> numbers{};
  std::optional<Tests> tests{};
  /// "." for the repository's root. Empty in an imported run, and in one from before projects were told
  /// apart.
  std::string project{};
  std::string label{};
  std::string title{};  ///< the same for all runs of one check, and no other's. It is not stored
};

struct Run {
  std::string id{};  ///< a digest of what it was made from. It is in the file's name, and not in the file
  std::string commit{};
  std::string base{};
  /// Kept because a shallow clone cannot order the commits by itself.
  std::vector<std::string> parents{};
  Time committed = 0;
  Time time = 0;
  bool on_default_branch = false;
  std::string machine{};
  std::vector<CheckRun> checks{};
};

struct History {
  std::vector<Run> runs{};
  Lists lists{};
  std::vector<std::string> problems{};  ///< one for each entry that could not be read
};

/// Gives each check in the runs, and in `coming`, its title. One whose project is not known continues the
/// check of its name, if only one does so on its kind of machine or at all.
void give_titles(std::vector<Run>& runs, Run* coming = nullptr);
inline const std::string& shown_name(const CheckRun& check) {
  return check.title.empty() ? check.name : check.title;
}
/// The check's own name in a title.
std::string_view name_in(std::string_view title);
inline std::string stored_project(const std::string& project) { return project.empty() ? "." : project; }

std::string kind_of(const Machine& machine);
std::string short_digest(std::string_view bytes);
inline bool is_commit_id(std::string_view text) { return is_hex_id(text, 7); }

std::string write_run(const Run& run);
Result<Run> read_run(std::string_view text);
std::string write_list(const std::vector<std::string>& items);
Result<std::vector<std::string>> read_list(std::string_view text);
std::vector<std::string> lists_named_by(const Run& run);
/// Whether each of its columns is as long as the lists that go with it.
bool fits_lists(const Run& run, const Lists& lists);

}  // namespace holdfast::history
