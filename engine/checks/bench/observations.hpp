#pragma once
// All that collecting saw. Judging is a pure function of this and the Spec.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <holdfast/numbers/extract.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast::checks::bench {

/// One number through the runs, in the unit that it had first.
struct Series {
  numbers::Reading first{};
  std::vector<double> values{};  ///< one for each run that had it
  std::vector<double> steps{};
  int first_missed = 0;  ///< the first run that lacked it; 0 if none did

  const std::string& name() const { return first.name; }
  const std::string& unit() const { return first.unit; }
};

/// The runs of one tree, or of one of two commands.
class Side {
 public:
  /// Adds to the run that end_run() will close. A reading whose unit does not fit its series counts as
  /// missing.
  void add(const numbers::Reading& reading);
  void end_run();

  int runs() const { return runs_; }
  const std::vector<Series>& series() const { return series_; }
  const Series* find(const std::string& name) const;
  /// The same number as one of the other side, whose name a new benchmark may have changed.
  const Series* counterpart(const Series& other) const;

 private:
  /// In series_, where a new name gets a new one.
  std::size_t place_of(const numbers::Reading& reading);

  int runs_ = 0;
  std::size_t expected_next_ = 0;
  std::vector<Series> series_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_map<std::string, std::string> name_by_identity_;
};

/// What ended the collecting, if it left nothing sound to judge.
struct Mishap {
  const report::Rule* rule = nullptr;
  std::string text{};  ///< the cause on its first line, then any log
  std::string next{};
};

struct Observations {
  Side head{};
  Side base{};  ///< run by run with `head`, if anything is compared
  std::optional<Mishap> mishap{};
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
};

}  // namespace holdfast::checks::bench
