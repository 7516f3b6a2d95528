#pragma once
// What two profiles say of a slowdown, as enums and figures.

#include <cmath>

#include "engine/profile/paths.hpp"

namespace holdfast::checks::bench::profile {

/// More calls by less than this factor are no news.
inline constexpr double more_calls = 1.1;

/// What the paired runs measured. Shares of a profile are scaled to it, since two profiled runs are noisier.
struct Slowdown {
  double change = 0;                ///< of the time, as a fraction of the base's
  std::optional<double> base_ns{};  ///< for one iteration; none where the harness only gives a throughput
  Sides<double> busy{1, 1};         ///< the part of the time that is spent on a CPU
  bool is_shown = true;             ///< false if the change may be noise
  bool is_linked = false;           ///< so that code which only moved may be slower

  bool has_untimed_work = false;  ///< which the profile covers too

  /// Whether the paired runs alone show that most of the added time is off the CPU. Other processes keep both
  /// sides off it alike, so CPU time must also have grown much less, unless there is next to none.
  bool is_waiting() const {
    const bool cpu_kept_pace =
        busy.head > 0.1 && (1 + change) * busy.head / busy.base > std::sqrt(1 + change);
    return is_shown && !cpu_kept_pace && (1 + change) * (1 - busy.head) - (1 - busy.base) >= change / 2;
  }
};

enum class Cause {
  no_slowdown,
  changed_function,
  several_functions,  ///< changed ones grew, and some may have done so where the benchmark is not timed
  untouched_function,
  changed_function_waits,  ///< it has a new call that blocks
  waiting,
  same_instructions,
  spread_out,
};

/// The function that the cause is about.
struct Culprit {
  report::FunctionCost cost{};
  std::optional<Place> blamed_line{};  ///< none unless the change is shown to be why it grew
  std::string constant{};              ///< that it reads, if that is what changed
  std::string changed_caller{};
  std::vector<std::string> maybe_inlined{};
  double share = 0;      ///< of the whole growth
  std::string host{};    ///< what it is inlined into
  std::string callee{};  ///< where most of its growth is; empty for its own code
  Sides<double> callee_calls{};
};

struct Comparison {
  Cause cause = Cause::spread_out;
  std::string unit{};
  Sides<double> total{};  ///< on a CPU, or in a changed function
  Sides<double> idle{};   ///< in `unit` too, unless that is instructions
  std::optional<Culprit> culprit{};
  std::vector<std::string> grown{};  ///< the changed functions that did
  std::vector<report::FunctionCost> functions{};
  std::vector<report::FlameFrame> frames{};

  bool blames_change() const {
    return cause == Cause::changed_function || cause == Cause::changed_function_waits;
  }
};

Comparison compare(const Sides<Recording>& recordings, Resolved resolved, const Change& change,
                   const Slowdown& slowdown);

/// Both sides' paths as one tree, without the frames that are too narrow to see.
std::vector<report::FlameFrame> flame_frames(const Sides<Paths>& sides, const Change& change);

}  // namespace holdfast::checks::bench::profile
