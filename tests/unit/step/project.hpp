#pragma once
// A made-up Go project with a change on top of its base, whose tests answer as `go test -json` does.

#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/step/check.hpp"
#include "support/scripted.hpp"

namespace holdfast::testing {

/// What a test can see when it runs.
struct Moment {
  Random& random;
  bool base = false;
  bool first_run = false;                ///< the step's one run of the whole suite
  std::multiset<std::string> earlier{};  ///< in this process
};

/// Returns the failure's message, or nothing for a pass.
using Behaviour = std::function<std::string(const Moment&)>;
inline const std::string crash = "panic: boom";

inline std::string passes(const Moment&) { return ""; }
inline std::string fails(const Moment&) { return "wrong sum"; }

inline Behaviour flaky(double rate, const std::string& message = "too late") {
  return [=](const Moment& now) { return now.random.uniform() < rate ? message : ""; };
}
/// The same, on a day when the suite's run happens to fail it.
inline Behaviour unlucky(double rate, const std::string& message = "too late") {
  return [=](const Moment& now) { return now.first_run ? message : flaky(rate, message)(now); };
}
inline Behaviour by_side(const Behaviour& base, const Behaviour& head) {
  return [=](const Moment& now) { return now.base ? base(now) : head(now); };
}
inline Behaviour fails_after(const std::string& other) {
  return [=](const Moment& now) { return now.earlier.contains(other) ? "dirty state" : ""; };
}

class ScriptedProject : public ScriptedSides {
 public:
  enum class Change { none, edited, added };

  explicit ScriptedProject(std::uint64_t seed = 1) : random_(seed) { add("TestFirst"); }

  ScriptedProject& add(const std::string& name, Behaviour behaviour = passes, Change change = Change::none) {
    tests_.push_back({name, std::move(behaviour), change});
    return *this;
  }

  report::CheckResult check(const std::string& keys = "{}", report::Shard shard = {}) {
    ScriptedRunner runner([&](const process::Command& command, int) { return answer(command); });
    checks::Progress progress;
    checks::Context context{.runner = runner,
                            .progress = progress,
                            .sides = *this,
                            .tree = {.root = "/head"},
                            .seed = 1,
                            .shard = shard,
                            .today = *parse_date("2027-03-01"),
                            .policy = {.known_flakes = [&] { return history; }}};
    checks::step::TestCheck step({.name = "unit", .run = command, .configured = true});
    configure(step, keys);
    is_first_run_ = true;
    report::CheckResult result = step.run(context);
    took = runner.now();
    return result;
  }

  Result<std::unique_ptr<checks::TwoSides>> pair(const checks::Tree& head, const checks::Reference& reference,
                                                 const checks::CheckConfig& common) override {
    ++bases_built;
    if (!base_builds) return Failure{"`setup` failed on the base"};
    return ScriptedSides::pair(head, reference, common);
  }

  Result<std::vector<checks::ChangedFile>> changes(const checks::Tree&, const checks::Reference&,
                                                   const std::function<bool(const std::string&)>&) override {
    if (!has_base) return Failure{"this is no git repository"};
    checks::ChangedFile file{"p_test.go"};
    for (const auto& test : tests_) {
      constexpr std::string_view source = "func {}(t *testing.T) {{\n\tcheck({})\n}}\n";
      if (test.change != Change::added) file.before += fmt::format(source, test.name, 1);
      file.after += fmt::format(source, test.name, test.change == Change::edited ? 2 : 1);
    }
    return std::vector{file};
  }

  std::vector<std::string> command{"go", "test"};
  checks::Excusable history{};
  bool has_base = true;
  bool base_builds = true;
  bool stops_at_a_failure = false;
  /// Has the last word on each run.
  std::function<void(Scripted&)> afterwards = [](Scripted&) {};
  Seconds time_of_a_test{0.01};

  int bases_built = 0;
  std::map<std::string, int> runs_on_head;
  Seconds took{};

 private:
  struct Test {
    std::string name;
    Behaviour behaviour;
    Change change;
  };

  static std::string last_value(const process::Command& command, std::string_view flag) {
    std::string value;
    for (const auto& word : command.argv) {
      if (word.starts_with(flag)) value = word.substr(flag.size());
    }
    return value;
  }

  static std::string event(std::string_view action, const std::string& test, const std::string& output = "") {
    return fmt::format(R"({{"Action":"{}","Package":"p","Test":"{}","Output":"{}\n"}})"
                       "\n",
                       action, test, output);
  }

  std::vector<const Test*> chosen_by(const process::Command& command) const {
    const Regex filter(last_value(command, "-run="));
    std::vector<const Test*> chosen;
    for (const auto& test : tests_) {
      if (filter.found_in(test.name) && (command.cwd != "/base" || test.change != Change::added))
        chosen.push_back(&test);
    }
    if (const auto seed = last_value(command, "-shuffle="); !seed.empty())
      Random(std::stoull(seed)).shuffle(chosen);
    if (const auto once = chosen; last_value(command, "-count=") == "2")
      chosen.insert(chosen.end(), once.begin(), once.end());
    return chosen;
  }

  Scripted answer(const process::Command& command) {
    Scripted reply{.wall = Seconds(0.1)};
    if (!last_value(command, "-list=").empty()) {
      for (const Test* test : chosen_by(command)) reply.out += event("output", "", test->name);
      return reply;
    }
    Moment now{random_, command.cwd == "/base", std::exchange(is_first_run_, false)};
    for (const Test* test : chosen_by(command)) {
      const std::string &name = test->name, failure = test->behaviour(now);
      runs_on_head[name] += now.base ? 0 : 1;
      now.earlier.insert(name);
      reply.wall += time_of_a_test;
      reply.out += event("run", name);
      if (!failure.empty() && failure != crash)
        reply.out += event("output", name, "    p_test.go:99: " + failure);
      reply.out +=
          event("output", name, fmt::format("--- {}: {} (0.00s)", failure.empty() ? "PASS" : "FAIL", name));
      if (failure == crash) reply.out += event("output", name, crash);
      reply.out += event(failure.empty() ? "pass" : "fail", name);
      reply.code |= failure.empty() ? 0 : 1;
      if (failure == crash || (stops_at_a_failure && !failure.empty())) break;
    }
    reply.out += event(reply.code == 0 ? "pass" : "fail", "");
    afterwards(reply);
    return reply;
  }

  Random random_;
  std::vector<Test> tests_;
  bool is_first_run_ = true;
};

/// "broken change": the check's verdict, and who is to blame for that test.
inline std::string standing(const report::CheckResult& check, const std::string& name) {
  const auto test = std::ranges::find(check.tests, "p." + name, &report::Test::id);
  if (test == check.tests.end()) return "no such test";
  return fmt::format("{} {}", report::name_of(check.verdict),
                     test->blame ? report::name_of(*test->blame) : "nobody");
}

}  // namespace holdfast::testing
