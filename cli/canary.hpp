#pragma once

#include "cli/command.hpp"

namespace holdfast::cli {

int run_canary(const Arguments& arguments);

}  // namespace holdfast::cli
