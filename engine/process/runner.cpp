#include "engine/process/runner.hpp"

#include <fmt/format.h>

#include "engine/process/system.hpp"

namespace holdfast::process {

std::string Outcome::describe() const {
  switch (ending) {
    case Ending::exited:
      return fmt::format("exit {}", code);
    case Ending::signalled: {
      const std::string name = signal_name(code);
      return !name.empty() ? fmt::format("signal {} (SIG{})", code, name) : fmt::format("signal {}", code);
    }
    case Ending::timed_out:
      return "timeout";
    case Ending::not_started:
      return "could not start: " + error;
    case Ending::flooded:
      return error;
    case Ending::interrupted:
      break;
  }
  return "interrupted";
}

Captured capture(Runner& runner, const Command& command) {
  Captured captured;
  captured.outcome = runner.run(
      command, [&](std::string_view bytes) { captured.out += bytes; },
      [&](std::string_view bytes) { captured.err += bytes; });
  return captured;
}

bool Outcome::crashed() const {
  // A shell reports its child's death as 128 plus the signal, and timeout(1) gives 124.
  return ending != Ending::exited || code == 124 || (code > 128 && code < 160);
}

}  // namespace holdfast::process
