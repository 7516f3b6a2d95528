#pragma once

#include <holdfast/gate/starter.hpp>

namespace holdfast::gate::starter {

/// Appends a check for each of the project's benchmark suites to `starter`.
void add_bench_checks(const Files& files, Starter& starter);

}  // namespace holdfast::gate::starter
