#include <holdfast/gate/kinds.hpp>

#include <holdfast/checks/bench/check.hpp>
#include <holdfast/checks/flake/flake.hpp>
#include <holdfast/checks/record/check.hpp>

namespace holdfast::gate {

const std::vector<checks::Kind>& kinds() {
  static const std::vector<checks::Kind> table{
      {"bench", checks::bench::read, checks::bench::pool},

      {"flake", checks::flake::read, checks::flake::pool},

      {checks::record::kind_name, checks::record::read, nullptr},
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
