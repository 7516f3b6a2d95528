#pragma once
// The built-in normalisers. Stored records depend on every byte that these produce, lines.cpp included: to
// improve one, add a new version beside it, with a row in set.cpp.

#include <functional>
#include <string_view>

#include "engine/record/normalise/normalise.hpp"
#include "engine/record/normalise/scan.hpp"

namespace holdfast::normalise {

/// Null for `unordered`, which needs all the lines at once. Fails if this release lacks the normaliser.
Result<Pass> pass_of(const Normaliser& normaliser);

void ansi_colour_v1(Block& block, const Surroundings& surroundings);
void line_endings_v1(Block& block, const Surroundings& surroundings);
void work_dir_v1(Block& block, const Surroundings& surroundings);
void work_dir_v2(Block& block, const Surroundings& surroundings);
void work_dir_v3(Block& block, const Surroundings& surroundings);
void temp_paths_v1(Block& block, const Surroundings& surroundings);
void temp_paths_v2(Block& block, const Surroundings& surroundings);
void iso_timestamps_v1(Block& block, const Surroundings& surroundings);
void labelled_durations_v1(Block& block, const Surroundings& surroundings);
void pids_v1(Block& block, const Surroundings& surroundings);
void seeds_v1(Block& block, const Surroundings& surroundings);
void addresses_v1(Block& block, const Surroundings& surroundings);

// Output whose lines may come in any order.
/// Passes on the lines of `text` sorted by their bytes, each with a line end, and without the marks that only
/// say how far a run has got: CTest's `3/6`, Ninja's `[3/6]`, pytest's `[ 50%]`. True if that changed it.
bool sort_lines(std::string_view text, const std::function<void(std::string_view)>& sink);

}  // namespace holdfast::normalise
