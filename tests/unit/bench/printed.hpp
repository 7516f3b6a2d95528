#pragma once
// A bench check whose command only prints.

#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "engine/bench/check.hpp"
#include "support/scripted.hpp"

namespace holdfast::testing::printed {

/// What a run prints, by its number and its side.
using Printer = std::function<std::string(int run, bool base)>;

inline report::CheckResult bench(const std::string& keys, const Printer& print,
                                 Seconds wall = Seconds(0.01)) {
  checks::bench::BenchCheck check({{.name = "c", .run = {"subject"}, .configured = true}});
  testing::configure(check, keys);
  testing::ScriptedHost host([&](const process::Command& command, int) {
    return testing::Scripted{.out = print(std::stoi(command.env.at("HOLDFAST_RUN")), command.cwd == "/base"),
                             .wall = wall};
  });
  return check.run(host.context);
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
