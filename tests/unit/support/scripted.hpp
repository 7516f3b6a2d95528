#pragma once
// A host for verdict tests, in which nothing forks or sleeps.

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

/// Serves every `setup`, and a base that lives at /base.
class ScriptedTrees : public checks::Trees {
 public:
  Result<checks::Tree> base(const checks::CheckConfig&, const std::vector<std::string>&) override {
    return checks::Tree{.root = "/base", .commit = std::string(40, 'b')};
  }
};

struct ScriptedHost {
  explicit ScriptedHost(ScriptedRunner::Script script) : runner(std::move(script)) {}
  ScriptedRunner runner;
  ScriptedTrees trees;
  checks::Progress progress;
  checks::Context context{
      .runner = runner, .progress = progress, .trees = trees, .tree = {.root = "/head"}, .seed = 1};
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
