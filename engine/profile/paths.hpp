#pragma once
// Both sides' stacks in terms of head's source, so that they can be compared.

#include "engine/profile/sources/sources.hpp"

namespace holdfast::checks::bench::profile {

template <typename T>
struct Sides {
  T base{};
  T head{};
};

struct Step {
  std::string name{};
  std::optional<FunctionId> function{};  ///< none for library code, whose cost is its caller's
  int line = 0;                          ///< where it was running; 0 if that is not known
  /// If the function has no frame of its own, the one that it must have been inlined into.
  std::string host{};
};

struct Path {
  std::vector<Step> steps{};  ///< the first is the project's; none for the time that the benchmark was idle
  double cost = 0;
  bool waits = false;
};

struct Paths {
  std::vector<Path> paths{};
  /// By the caller, which is empty for the harness and for library code, and the callee's name.
  std::map<std::pair<FunctionId, std::string>, double> calls{};
};

double cost_through(const FunctionId& function, const Paths& side);

struct Resolved {
  Sides<Paths> sides{};
  std::map<FunctionId, int> first_lines{};  ///< in head
  std::map<FunctionId, Edit>
      suspects{};  ///< the edits that may be to blame, by the function that they bear on
  /// Suspects with no frames, by the function that may hold several of them.
  std::map<FunctionId, std::vector<std::string>> maybe_inlined{};
};

using FunctionIds = std::set<FunctionId>;

/// Leaves out the start-up, and all up to the last frame that `harness` matches. That may be empty.
Resolved resolve(const Sides<Recording>& recordings, const std::string& harness, const Change& change,
                 Sources& base, Sources& head);

}  // namespace holdfast::checks::bench::profile
