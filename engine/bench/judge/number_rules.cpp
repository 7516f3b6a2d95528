#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/bench/judge/judge.hpp"

namespace holdfast::checks::bench {
namespace {

/// The names and globs that a hold looks up among the numbers.
std::vector<std::string> names_sought(const NumberRule& hold) {
  return hold.defines_number() ? hold.ratio : std::vector{hold.key};
}

template <typename Test>
bool any_name_sought(const Spec& spec, Test test) {
  return std::ranges::any_of(spec.holds, [&](const NumberRule& hold) {
    const auto names = names_sought(hold);
    return std::ranges::any_of(names, test);
  });
}

}  // namespace

bool is_process_number(std::string_view name) { return name.starts_with("process."); }

bool Spec::compares() const {
  return std::ranges::any_of(holds, [](const NumberRule& hold) { return hold.regress.has_value(); });
}

bool Spec::wants(std::string_view process_number) const {
  return any_name_sought(*this, [&](const std::string& name) {
    return is_process_number(name) && glob_match(name, process_number);
  });
}

bool Spec::reads_output() const {
  return holds.empty() || any_name_sought(*this, [&](const std::string& name) {
           const auto defines_it = [&](const NumberRule& hold) {
             return hold.defines_number() && hold.key == name;
           };
           const bool ours = name == "process.wall" || name == "process.cpu" || name == "process.max_rss" ||
                             name == "process.instructions";
           return !ours && std::ranges::none_of(holds, defines_it);
         });
}

bool reaches(const NumberRule& hold, const numbers::Reading& reading) {
  return hold.key == reading.name ||
         (!hold.quote && numbers::glob_reaches(hold.key, reading.name, reading.secondary));
}

std::vector<const NumberRule*> idle_rules(const Spec& spec) {
  std::vector<const NumberRule*> idle;
  for (const auto& hold : spec.holds) {
    const auto names_it = [&](const std::string& name) { return glob_match(name, hold.key); };
    if (!hold.has_rule() && !(hold.defines_number() && any_name_sought(spec, names_it)))
      idle.push_back(&hold);
  }
  return idle;
}

}  // namespace holdfast::checks::bench
