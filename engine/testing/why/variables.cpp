
#include "engine/process/cpus.hpp"
#include "engine/testing/why/why.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::flake::why {
namespace {

/// The two ends of the day, so that at any hour one of them has another date; then UTC, which CI runs in.
std::vector<std::string> time_zones() {
  std::error_code ignored;
  // Go and JavaScript take only names, and the C library knows a name only from its database.
  if (std::filesystem::exists("/usr/share/zoneinfo/Pacific/Kiritimati", ignored))
    return {"Pacific/Kiritimati", "Pacific/Pago_Pago", "UTC"};
  return {"<+14>-14", "<-11>11", "UTC"};
}

/// Only installed ones: with any other, many programs fail for a reason that no user would meet.
std::vector<std::string> locales(process::Runner& runner) {
  const std::string installed = process::capture(runner, {.argv = {"locale", "-a"}}).out;
  std::vector<std::string> chosen{"C"};
  for (const char* pattern :
       {R"((?im)^(?:C|en_US)\.utf-?8$)", R"((?im)^(?:tr_TR|de_DE|fr_FR|es_ES|ru_RU|pt_BR)\.utf-?8$)"}) {
    if (const auto found = Regex(pattern).find(installed); !found.empty()) chosen.emplace_back(found[0]);
  }
  return chosen;
}

}  // namespace

MachineVariables variables_of_this_machine(process::Runner& runner) {
  MachineVariables variables{.time_zones = time_zones(), .locales = locales(runner)};
  if (const auto cpus = runner.cpus(); !cpus.empty() && !process::pinning_words(cpus.front()).empty())
    variables.cpu = cpus.front();
  return variables;
}

}  // namespace holdfast::checks::flake::why
