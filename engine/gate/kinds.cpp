#include <holdfast/gate/kinds.hpp>

namespace holdfast::gate {

const std::vector<checks::Kind>& kinds() {
  static const std::vector<checks::Kind> table{
      // bench

      // flake

      // record
  };
  return table;
}

const checks::Kind* find_kind(std::string_view name) {
  for (const auto& kind : kinds()) {
    if (kind.name == name) return &kind;
  }
  return nullptr;
}

}  // namespace holdfast::gate
