#pragma once

#include <optional>

#include <holdfast/why/experiment.hpp>

namespace holdfast::why {

struct Narrowed {
  Culprits culprits{};
  Sample sample{};  ///< of the culprits and the test, and nothing else
};

/// The fewest tests that, by running first, give the target another outcome than it has alone. None if the
/// search led to tests that a second exact test does not confirm.
std::optional<Narrowed> narrow(Lab& lab, const Experiment& experiment);

}  // namespace holdfast::why
