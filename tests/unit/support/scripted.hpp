#pragma once
// A host for verdict tests, in which nothing forks or sleeps.

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "engine/checks/check.hpp"
#include "engine/checks/context.hpp"
#include <holdfast/report/model.hpp>

namespace holdfast::testing {

struct Scripted {
  std::string out{};
  int code = 0;
  std::string err{};
  process::Ending ending = process::Ending::exited;
  Seconds wall{0.01};
};

/// Answers each command from a function, which is also told how many came before it.
class ScriptedRunner : public process::Runner {
 public:
  using Script = std::function<Scripted(const process::Command&, int call)>;
  explicit ScriptedRunner(Script script) : script_(std::move(script)) {}

  process::Outcome run(const process::Command& command, const process::Sink& out,
                       const process::Sink& err) override {
    const Scripted reply = script_(command, static_cast<int>(commands.size()));
    commands.push_back(command);
    out(reply.out);
    err(reply.err);
    clock_ += reply.wall;
    return {.ending = reply.ending, .code = reply.code, .wall = reply.wall, .cpu = reply.wall};
  }
  Seconds now() const override { return clock_; }

  std::vector<process::Command> commands;

 private:
  Script script_;
  Seconds clock_{};
};

/// Gives a base that lives at /base.
class ScriptedSides : public checks::Sides {
 public:
  Result<checks::Revision> revision(const std::string&) override { return Failure{"there is no repository"}; }
  Result<std::vector<checks::ChangedFile>> changes(const checks::Tree&, const checks::Reference&,
                                                   const std::function<bool(const std::string&)>&) override {
    return std::vector<checks::ChangedFile>{};
  }
  Result<std::unique_ptr<checks::TwoSides>> pair(const checks::Tree& head, const checks::Reference&,
                                                 const checks::CheckConfig&) override {
    return {std::make_unique<Both>(head, *this)};
  }
  Result<checks::Tree> own_copy(const checks::Tree& tree, const checks::CheckConfig&) override {
    return tree;
  }
  bool rebuild(const checks::Tree&, const checks::CheckConfig&) override { return false; }

  /// What watching shows, once the base has had `runs_before_overlap` watched runs.
  std::optional<checks::Overlap> overlap{};
  int runs_before_overlap = 1;
  std::set<std::string> identical{};  ///< programs
  std::array<int, 2> watched{};       ///< by Role

 private:
  struct Both : checks::TwoSides {
    Both(const checks::Tree& head, ScriptedSides& script)
        : trees{head, {.root = "/base", .commit = std::string(40, 'b')}}, sides(script) {}
    const checks::Tree& tree(checks::Role role) const override {
      return trees.at(static_cast<std::size_t>(role));
    }
    void watch(checks::Role role, const std::function<void()>& work) override {
      ++sides.watched.at(static_cast<std::size_t>(role));
      work();
    }
    std::optional<checks::Overlap> overlap() override {
      return sides.watched.back() >= sides.runs_before_overlap ? sides.overlap : std::nullopt;
    }
    void stop_watching() override {}
    void attribute_to(const std::string&) override {}
    bool ran_the_same(const std::string& program, const std::vector<std::filesystem::path>&) override {
      return sides.identical.contains(program);
    }

    std::array<checks::Tree, 2> trees;
    ScriptedSides& sides;
  };
};

struct ScriptedHost {
  explicit ScriptedHost(ScriptedRunner::Script script) : runner(std::move(script)) {}
  ScriptedRunner runner;
  ScriptedSides sides;
  checks::Progress progress;
  checks::Context context{
      .runner = runner, .progress = progress, .sides = sides, .tree = {.root = "/head"}, .seed = 1};
};

/// The first finding of that rule, or null.
inline const report::Finding* finding(const report::CheckResult& check, std::string_view rule) {
  for (const auto& each : check.findings) {
    if (each.rule == rule) return &each;
  }
  return nullptr;
}

/// Reads the YAML into the check, and throws if it is wrong.
inline void configure(checks::Check& check, const std::string& keys) {
  config::Document document("holdfast.yml", keys);
  const config::ErrorSink errors = [&](const Place& place, const std::string& message) {
    document.error(place, message);
  };
  read_mapping(config::Value(errors, document.root(), "", {}), check.keys());
  document.problems().raise();
}

}  // namespace holdfast::testing
