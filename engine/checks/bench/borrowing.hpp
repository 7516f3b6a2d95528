#pragma once

#include <optional>
#include <string>

#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/context.hpp>

namespace holdfast::checks::bench {

/// A file or folder of head's that the base's run would use in place of its own, which would compare head
/// with itself.
std::optional<std::string> borrowed_path(const Spec& spec, const Context& context, const Tree& base);

}  // namespace holdfast::checks::bench
