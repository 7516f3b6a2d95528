#include "cli/command.hpp"

namespace holdfast::cli {

// The gate
Command check_command();
Command validate_command();
Command update_command();
Command merge_command();

// Numbers

// Flakes
Command hunt_command();

// Records

// Causes

// holdfast itself

std::vector<Command> commands() {
  return {
      // The gate
      check_command(), validate_command(), update_command(), merge_command(),

      // Numbers

      // Flakes
      hunt_command(),

      // Records

      // Causes

      // holdfast itself
  };
}

}  // namespace holdfast::cli
