#pragma once
// The circumstances of a run of tests, as a hunt, the test step and `why` all choose them.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/checks/command_line.hpp"
#include "engine/testing/run/observations.hpp"

namespace holdfast::checks::flake {

struct Condition {
  enum class Folder { inherited, fresh, reused };

  std::vector<TestName> only{};         ///< empty for the whole suite
  std::optional<bool> shuffled{};       ///< by default, as the check says
  bool twice = false;                   ///< each test two times in one process
  bool serial = false;                  ///< without the runner's workers
  std::optional<std::uint64_t> seed{};  ///< in place of the run's own
  std::map<std::string, std::string> env{};
  Folder folder = Folder::inherited;  ///< its TMPDIR
  std::optional<int> starved_on{};    ///< a CPU, which it shares with busy loops
  bool copies = false;                ///< beside other copies of itself
};

inline constexpr int other_copies = 3;

// Each of these makes the command into one that brings its own surroundings, so that it can be pasted.
void starve(Words& argv, int cpu);
/// Runs it once before, unseen.
void precede(Words& argv);
/// `start_others` is a script that starts them in the background.
void accompany(Words& argv, const std::string& start_others);
/// The start of a line for sh.
std::string assignments(const std::map<std::string, std::string>& env);

}  // namespace holdfast::checks::flake
