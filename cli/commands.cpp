#include "cli/command.hpp"

namespace holdfast::cli {

// The gate
Command check_command();
Command init_command();
Command validate_command();
Command update_command();
Command merge_command();

// Numbers
Command repeat_command();
Command compare_command();
Command calibrate_command();

// Flakes
Command hunt_command();

// Records
Command record_command();
Command verify_command();
Command list_command();
Command show_command();
Command keygen_command();

// Causes
Command bisect_command();
Command why_command();

// holdfast itself
Command canary_command();
Command completion_command();
Command manual_command();

std::vector<Command> commands() {
  return {
      // The gate
      check_command(),
      init_command(),
      validate_command(),
      update_command(),
      merge_command(),

      // Numbers
      repeat_command(),
      compare_command(),
      calibrate_command(),

      // Flakes
      hunt_command(),

      // Records
      record_command(),
      verify_command(),
      list_command(),
      show_command(),
      keygen_command(),

      // Causes
      bisect_command(),
      why_command(),

      // holdfast itself
      canary_command(),
      completion_command(),
      manual_command(),
  };
}

}  // namespace holdfast::cli
