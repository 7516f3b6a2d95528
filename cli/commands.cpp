#include "cli/command.hpp"

// Each is a function named COMMAND_command(), in the order that help lists them.
// clang-format off
#define HOLDFAST_COMMANDS(ROW) \
  ROW(check) ROW(init) ROW(validate) ROW(update) ROW(merge) ROW(repeat) ROW(compare) ROW(calibrate) \
  ROW(test) ROW(hunt) ROW(record) ROW(verify) ROW(list) ROW(show) ROW(keygen) ROW(bisect) ROW(why) \
  ROW(history) ROW(comment) ROW(canary) ROW(completion) ROW(manual)
// clang-format on
#define HOLDFAST_DECLARE(name) Command name##_command();
#define HOLDFAST_CALL(name) name##_command(),

namespace holdfast::cli {

HOLDFAST_COMMANDS(HOLDFAST_DECLARE)

std::vector<Command> commands() { return {HOLDFAST_COMMANDS(HOLDFAST_CALL)}; }

}  // namespace holdfast::cli
