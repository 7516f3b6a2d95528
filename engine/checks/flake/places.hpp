#pragma once

#include <filesystem>

#include <holdfast/checks/flake/observations.hpp>

namespace holdfast::checks::flake {

/// Turns each test's place, as its report or its failure spells it, into a file that exists under `top`, or
/// else into no place. `cwd` is where the runner ran.
void locate_tests(std::vector<TestTally>& tests, const std::filesystem::path& cwd,
                  const std::filesystem::path& top);

}  // namespace holdfast::checks::flake
