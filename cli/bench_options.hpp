#pragma once
// What `repeat` and `compare` share.

#include <holdfast/checks/bench/spec.hpp>

#include "cli/command.hpp"

namespace holdfast::cli {

/// `own`, and then the options that say how to run a benchmark and read its output.
std::vector<Option> with_bench_options(std::vector<Option> own);
/// A spec with those options read, and with `common` still to be filled in.
checks::bench::Spec bench_spec(const Arguments& arguments);

}  // namespace holdfast::cli
