#include "engine/bench/check.hpp"
#include "engine/gate/project/project.hpp"
#include "engine/record/check.hpp"
#include "engine/testing/hunt/check.hpp"
#include "engine/testing/step/check.hpp"

namespace holdfast::gate {

template <typename Check>
std::unique_ptr<checks::Check> make(const checks::CheckConfig& defaults) {
  return std::make_unique<Check>(decltype(Check::spec){.common = defaults});
}

std::unique_ptr<checks::Check> make_test(const checks::CheckConfig& defaults) {
  return std::make_unique<checks::step::TestCheck>(defaults);
}

const std::vector<checks::Kind>& kinds() {
  static const std::vector<checks::Kind> table{
      {"bench", "numbers that must hold", make<checks::bench::BenchCheck>, checks::bench::pool},
      {"flake", "tests that must not flake", make<checks::flake::FlakeCheck>, checks::flake::pool},
      {"record", "a result that must reproduce", make<checks::record::RecordCheck>, nullptr},
      {"test", "the test step, which blames a change only for what it did", make_test, checks::step::pool},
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
