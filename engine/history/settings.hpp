#pragma once

#include <map>
#include <string>

namespace holdfast::history {

/// The key `history` of holdfast.yml.
struct Settings {
  std::string ref = "refs/holdfast/history";
  std::string remote{};  ///< a name or an address; empty for origin, or else the first
  int max_excused = 5;
  std::map<std::string, std::string> renamed{};  ///< numbers' new names, by their old ones
  bool is_configured = false;
};

}  // namespace holdfast::history
