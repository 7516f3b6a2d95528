#include "cli/command.hpp"

namespace holdfast::cli {

Command trial_command(), prove_command(), init_command(), check_command(), validate_command(),
    update_command(), merge_command(), comment_command(), repeat_command(), compare_command(),
    calibrate_command(), test_command(), hunt_command(), record_command(), verify_command(), list_command(),
    show_command(), keygen_command(), why_command(), bisect_command(), history_command(), canary_command(),
    completion_command(), manual_command();

std::vector<CommandGroup> command_groups() {
  return {{"The gate",
           {init_command(), trial_command(), check_command(), prove_command(), validate_command(),
            update_command(), merge_command(), comment_command()}},
          {"Benchmarks", {repeat_command(), compare_command(), calibrate_command()}},
          {"Tests", {test_command(), hunt_command()}},
          {"Records", {record_command(), verify_command(), list_command(), show_command(), keygen_command()}},
          {"Causes and trends", {why_command(), bisect_command(), history_command()}},
          {"This program", {canary_command(), completion_command(), manual_command()}}};
}

std::vector<Command> commands() {
  std::vector<Command> all;
  for (const auto& group : command_groups())
    all.insert(all.end(), group.commands.begin(), group.commands.end());
  return all;
}

}  // namespace holdfast::cli
