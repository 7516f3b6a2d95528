#pragma once
// What the rules of `hold` reach.

#include <string_view>
#include <vector>

#include <holdfast/checks/bench/spec.hpp>

namespace holdfast::checks::bench {

bool is_process_number(std::string_view name);
/// Whether the rule's key is this number's name or, as a glob, reaches it.
bool reaches(const NumberRule& hold, const numbers::Reading& reading);
/// Those that could never fail, and whose number no other rule uses either.
std::vector<const NumberRule*> idle_rules(const Spec& spec);

}  // namespace holdfast::checks::bench
