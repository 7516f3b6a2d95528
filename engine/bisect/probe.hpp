#pragma once
// What one trial means for each kind of check.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <holdfast/bisect/request.hpp>
#include <holdfast/checks/check.hpp>

namespace holdfast::bisect {

struct Attempt {
  int number = 1;  ///< counted over the whole search
  bool at_good = false;
  std::optional<Symptom> wanted{};  ///< none while the bad commit is surveyed
};

struct Probe {
  Model model{};
  std::string unit{};                  ///< what a trial is called: "run" or "measurement"
  std::vector<std::string> overlay{};  ///< the check's own, which every commit gets
  /// Tries the context's tree, whose base is the good commit.
  std::function<Trial(checks::Context&, const Attempt&)> attempt{};
  /// Whether the gate excuses this test on that day, so that it is followed only if it is named.
  std::function<bool(const std::string&, Date)> excuses = [](const std::string&, Date) { return false; };
};

/// It refers to both arguments.
Probe probe_for(const checks::Check& check, const Request& request);

}  // namespace holdfast::bisect
