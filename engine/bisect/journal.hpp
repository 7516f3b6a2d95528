#pragma once
// Evidence as text, so that a search can go on after an interrupt.

#include <optional>
#include <string>
#include <string_view>

#include <holdfast/bisect/search.hpp>

namespace holdfast::bisect {

std::string write_journal(const History& history, const Evidence& evidence);
/// None if it is damaged, or about other commits.
std::optional<Evidence> read_journal(const History& history, std::string_view text);

}  // namespace holdfast::bisect
