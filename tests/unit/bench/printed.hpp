#pragma once
// A bench check whose command only prints.

#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <holdfast/checks/bench/check.hpp>

#include "support/scripted.hpp"

namespace holdfast::testing::printed {

/// What a run prints, by its number and its side.
using Printer = std::function<std::string(int run, bool base)>;

inline report::Check bench(const std::string& keys, const Printer& print, Seconds wall = Seconds(0.01)) {
  config::Document document("holdfast.yml", keys);
  auto fields = config::Value(document, document.root(), "", {}).fields();
  const auto check = checks::bench::read({.name = "c", .run = {"subject"}, .configured = true}, fields);
  document.problems().raise();
  testing::World world([&](const process::Command& command, int) {
    return testing::Scripted{.out = print(std::stoi(command.env.at("HOLDFAST_RUN")), command.cwd == "/base"),
                             .wall = wall};
  });
  return check->run(world.context);
}

inline Printer in_turn(const std::vector<std::string>& values) {
  return [values](int run, bool) {
    return fmt::format("t: {}\n", values[static_cast<std::size_t>(run) % values.size()]);
  };
}

/// Both sides share a run's noise, and head is `factor` times the base.
inline Printer scaled(double factor, const std::string& unit = "ms") {
  return [=](int run, bool base) {
    return fmt::format("t: {:.3f} {}\n", (100 + run * 37 % 50) * (base ? 1 : factor), unit);
  };
}

inline Printer sides(const std::string& in_base, const std::string& in_head) {
  return [=](int, bool base) { return base ? in_base : in_head; };
}

}  // namespace holdfast::testing::printed
