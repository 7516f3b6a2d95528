#pragma once
// All that collecting saw. Judging is a pure function of this and the Spec.

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/numbers/extract.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::checks::bench {

/// One number through the runs, in the unit that it had first.
struct Series {
  numbers::Reading first{};
  std::vector<double> values{};  ///< one for each run that had it
  std::vector<double> steps{};
  int first_missed = 0;  ///< the first run that lacked it; 0 if none did
  /// Its place in Observations::benchmarks, whose `pairs` say how each of the values was made.
  std::size_t benchmark = 0;
  std::vector<double> cpu_times{};    ///< the CPU time behind each value, where the runs give one
  std::vector<double> full_values{};  ///< from the pilot's runs of full length, which are in no pair
  numbers::Ambiguity ambiguity = numbers::Ambiguity::none;  ///< the gravest of any run
  bool last_digits_differ = false;                          ///< between runs, beyond what `values` can hold

  const std::string& name() const { return first.name; }
  const std::string& unit() const { return first.unit; }
};

/// The runs of one tree, or of one of two commands.
class Side {
 public:
  /// Adds to the run that end_run() will close. A reading whose unit does not fit its series counts as
  /// missing.
  void add(const numbers::Reading& reading, std::size_t benchmark = 0, std::optional<double> cpu_time = {});
  void end_run(std::size_t benchmark = 0);
  void add_full_value(const numbers::Reading& reading);

  /// Of all its benchmarks.
  int runs() const { return runs_; }
  const std::vector<Series>& series() const { return series_; }
  const Series* find(const std::string& name) const;
  /// The same number as one of the other side, whose name a new benchmark may have changed.
  const Series* counterpart(const Series& other) const;
  /// The same, but never a namesake that is known to be another of `others`.
  const Series* counterpart(const Series& other, const Side& others) const;
  bool has_identity(const std::string& identity) const { return name_by_identity_.contains(identity); }

 private:
  /// In series_, where a new name gets a new one.
  std::size_t place_of(const numbers::Reading& reading, std::size_t benchmark);

  int runs_ = 0;
  std::map<std::size_t, std::size_t> runs_of_;  ///< by benchmark
  std::vector<Series> series_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_map<std::string, std::string> name_by_identity_;
};

/// What ended the collecting, if it left nothing sound to judge.
struct CollectionError {
  const report::Rule* rule = nullptr;
  std::string text{};  ///< the cause on its first line, then any log
  std::string next{};
};

/// Where the two runs of a pair are made.
enum class Placement {
  alone,     ///< in turn, starting on one CPU but free to use all, while nothing else runs
  pinned,    ///< in turn and held to one CPU, while other benchmarks may have the others
  together,  ///< at the same moment and held to one CPU, likewise
};

inline report::Pairing pairing_of(Placement placement) {
  return placement == Placement::together ? report::Pairing::together : report::Pairing::in_turn;
}

/// What a run cost. Benchmarks that shared a process each get an equal part.
struct Usage {
  Seconds wall{};
  Seconds cpu{};
  Seconds queued{};  ///< the part of `wall` that is known to have gone to other processes
};

/// As its authors have a benchmark run.
inline constexpr Seconds full_length = Seconds::max();

/// How a pair is run.
struct Method {
  Placement placement = Placement::alone;
  Seconds length = full_length;  ///< for which each benchmark is measured
  bool relinked = false;         ///< each side runs in one of its other code layouts

  auto operator<=>(const Method&) const = default;  // NOLINT(modernize-use-nullptr): it sees a 0 in here
};

struct Pair {
  Method method{};
  /// From 1, the stage whose test it is for. The pilot's pairs and the controls have 0, and are in no test.
  std::size_t stage = 0;
  Usage head{};
  Usage base{};
};

/// Why a run is no sample.
struct Fault {
  std::string cause{};
  std::string log{};
};

enum class Layouts { not_applicable, untried, ready, unavailable };

/// What is scheduled as one: a benchmark of a suite, or a whole command.
struct BenchmarkRuns {
  std::string name{};     ///< as its harness prints it; empty if that is not known
  std::string program{};  ///< only benchmarks of one program can share a process
  bool in_base = true;
  bool has_limit = false;  ///< then it is run alone, and for as long as its authors have it run
  bool ours = true;        ///< false if another shard decides it
  bool failed_in_company = false;
  bool was_left = false;             ///< undecided, because it alone would have kept the check going
  std::optional<Fault> discarded{};  ///< of a pair that failed in company, or in another layout
  Layouts layouts = Layouts::not_applicable;
  int layout_count = 0;
  /// If its layouts are a random sample, how many pairs it had when they were drawn.
  std::optional<std::size_t> drawn_after{};
  std::vector<Pair> pairs{};
  std::string id{};  ///< by which its harness's adapter selects it
  /// Each is fixed before any of its pairs is run, and only the last is judged. There is none during the
  /// pilot.
  std::vector<Method> stages{};
  std::array<int, 2> full_runs{};  ///< that the pilot has made, of head and of the base
  Seconds iteration{};             ///< the time of one on the slower side, if the pilot has shown it
  bool is_identical = false;       ///< both sides ran the same program on the same files, so it is not timed
};

/// A suite that was run benchmark by benchmark. Benchmark 0 is then its one whole run, which keeps the
/// numbers that are not scheduled.
struct Schedule {
  std::string harness{};
  std::size_t batch_size = 1;  ///< the most benchmarks in one process
  Seconds shortest = full_length;
  Seconds longest = full_length;  ///< the length for which shorter runs must stand
  bool supplies_clock = false;    ///< the CPU times are of all threads, and of the measured part alone
  bool can_repeat = false;        ///< one command can give the CPU times of several processes
};

/// Why a suite was run whole.
struct RanWhole {
  enum class Cause {
    whole_command_rule,
    behind_script,
    not_listed,
    not_shortened,
    not_apart,
    names_differ,
    values_differ
  };
  Cause cause = Cause::not_listed;
  std::string subject{};  ///< the rule, harness, benchmark or number
  std::string log{};
};

struct Observations {
  Side head{};
  Side base{};  ///< run by run with `head`, if anything is compared
  std::optional<CollectionError> collection_error{};
  std::optional<numbers::ShapeChange> shape_change{};  ///< between the first run and head's last
  std::map<std::string, int> failing_exits{};          ///< how many runs ended so, where that is let pass
  std::set<std::string> ignored{};
  std::set<std::string> matched_twice{};  ///< keys whose `match` fits both stdout and stderr
  std::vector<std::string> stale_reports{};
  std::map<std::string, std::string>
      underivable{};  ///< why a `match`, `size` or `ratio` gave no number in head
  std::vector<Place> lapsed_accepts{};
  std::string format{};
  std::string counted_by{};
  std::string base_commit{};
  std::string last_output{};  ///< the end of head's first run
  bool left_pipe_open = false;
  std::uint64_t seed = 0;

  std::vector<BenchmarkRuns> benchmarks{};  ///< with none, every run counts as made alone
  std::optional<Schedule> schedule{};
  std::optional<RanWhole> ran_whole{};
  std::set<std::string> unmeasured_in_base{};  ///< benchmarks that it skipped, or that failed there
  /// By number: a file that defines its benchmark, and that the change edits.
  std::map<std::string, std::string> edited_sources{};
  std::size_t cpus = 0;                   ///< how many may be kept busy; 0 if runs cannot be placed
  std::optional<Seconds> least_budget{};  ///< set if the budget was refused for being below it
  bool only_uncommitted = false;          ///< the base is the commit that is checked out
  bool ended_early = false;               ///< at the first regression, as asked
  bool left_close_calls = false;          ///< undecided, because another number had regressed

  // Of each side's first run, as numbers::Extraction has them.
  std::vector<std::string> unread{};
  std::vector<std::string> unread_in_base{};
  std::vector<std::string> read_as_text{};
  bool may_have_decimal_comma = false;  ///< in any run
};

}  // namespace holdfast::checks::bench
