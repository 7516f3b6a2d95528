#pragma once
// What holdfast adds to the build of a Go test program, and asks about it.

#include "engine/bench/harnesses/adapter.hpp"

namespace holdfast::checks::bench {

/// The build flag that makes the package `testing` read the CPU clock whenever it reads its own. Nothing in
/// the user's tree or in Go's changes. Empty if this version of the package is not as expected.
/// `padding` empty functions join the package too, which moves the code that is linked after it.
std::string go_clock_overlay(const std::string& go, Build& build, int padding = 0);

using GoSources = decltype(Listing::sources);
/// `list` is the `go list` command, with the build's flags.
GoSources go_sources(Words list, const Words& packages, Build& build);

}  // namespace holdfast::checks::bench
