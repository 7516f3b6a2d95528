#include <holdfast/writers/formats.hpp>

namespace holdfast::writers {

std::span<const Format> formats() { return {}; }

}  // namespace holdfast::writers
