#pragma once
// What every profiler's output is read into.

#include <filesystem>
#include <string>
#include <vector>

namespace holdfast::checks::bench::profile {

struct Frame {
  std::string name{};  ///< qualified with "::" or ".", and with no parameters; empty if it has none
  std::string file{};  ///< as the profiler gives it; empty if it gives none
  int line = 0;
  bool in_library = false;  ///< known not to be the project's, whatever it is called
};

struct Stack {
  std::vector<Frame> frames{};  ///< the outermost first
  double cost = 0;
  bool waits = false;  ///< it is time off the CPU
};

struct Call {
  Frame caller{};  ///< at the line of the call
  Frame callee{};
  double count = 0;
};

/// What a profiler's costs measure.
enum class Clock { instructions, cpu, wall };

struct Recording {
  Clock clock = Clock::cpu;
  std::vector<Stack> stacks{};
  std::vector<Call> calls{};       ///< none from a profiler that samples
  double iterations = 0;           ///< of the benchmark; 0 if they were not counted
  double samples = 0;              ///< 0 from a profiler that sees everything
  bool has_running_lines = false;  ///< a frame's line is where it was, and not where its function starts
  bool has_symbols_only = false;   ///< an inlined function has no frame, and a frame may have no file
  double cpu_seconds = 0;          ///< of the whole run, where the clock is `cpu`
  std::filesystem::path raw{};
};

/// From a profiler that knows each function's callers, but not theirs.
struct CallGraph {
  struct Edge {
    std::size_t caller = 0;  ///< in `functions`
    Frame from{};
    double cost = 0;  ///< of all that these calls led to
    double count = 0;
  };
  struct Function {
    Frame entry{};
    std::vector<std::pair<Frame, double>> own_costs{};  ///< by line
    std::vector<Edge> callers{};
  };
  std::vector<Function> functions{};
};

/// Adds stacks that share each function's own cost among its callers as their calls' costs do. The total is
/// kept exactly, through recursion too.
void unfold(const CallGraph& graph, Recording& recording);

}  // namespace holdfast::checks::bench::profile
