#include "cli/command.hpp"

// Each is a function named COMMAND_command(), in the order that help lists them.
#define HOLDFAST_COMMANDS(X)                                                                           \
  X(check)                                                                                             \
  X(init) X(validate) X(update) X(merge) X(repeat) X(compare) X(calibrate) X(hunt) X(record) X(verify) \
      X(list) X(show) X(keygen) X(bisect) X(why) X(canary) X(completion) X(manual)
#define HOLDFAST_DECLARE(name) Command name##_command();
#define HOLDFAST_CALL(name) name##_command(),

namespace holdfast::cli {

HOLDFAST_COMMANDS(HOLDFAST_DECLARE)

std::vector<Command> commands() { return {HOLDFAST_COMMANDS(HOLDFAST_CALL)}; }

}  // namespace holdfast::cli
