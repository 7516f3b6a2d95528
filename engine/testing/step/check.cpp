#include "engine/testing/step/check.hpp"

#include <memory>

#include "engine/base/text.hpp"
#include "engine/testing/step/rules.hpp"

namespace holdfast::checks::step {

config::Keys TestCheck::keys() {
  using config::key;
  using config::Type;
  constexpr int most = 10'000;
  const config::Keys new_tests{config::required(
      config::Key{"runs", Type::integer, "how many extra runs (default 20, or from 12 if they take over 4s)",
                  [this](const config::Value& value) {
                    spec.suite.new_test_runs = value.integer(0, most).value_or(0);
                    spec.has_fixed_repeats = true;
                  }})};
  const auto accept_keys = +[](Accept& entry) -> config::Keys {
    return {config::required(key<Type::text>("test", entry.test, "a test's id, or a glob")),
            config::required(key<Type::text>("reason", entry.reason, "why it goes"))};
  };
  return config::joined(
      flake::suite_keys(spec.suite),
      {config::integer("retries", spec.retries, 0, most,
                       "how often a test must fail again to count as always failing (default 3)"),
       key<Type::duration>("budget", spec.suite.budget,
                           "for all work after the suite's first run (default 5m)"),
       key<Type::boolean>(
           "shuffle", spec.suite.shuffle,
           "true shuffles the whole suite, and false nothing (default: only new and edited tests)"),
       config::choice("unexplained", {"fail", "pass"},
                      "what a flake does that the base has not shown (default fail)",
                      [this](const std::string& word) { spec.passes_unexplained = word == "pass"; }),
       key<Type::boolean>("protect_tests", spec.protects_tests,
                          "fail if the change removes a test or switches one off"),
       config::mappings("accept", spec.accepts, accept_keys,
                        "protected tests that this change drops; an entry lapses once it is in the base",
                        [](Accept& entry, const config::Value& value) {
                          entry.place = value.place();
                          if (value["reason"] && trim(entry.reason).empty())
                            value["reason"].error("give a reason");
                        }),
       config::mapping("new_tests", new_tests, "extra runs for the tests that the change adds or edits")});
}

Tightened TestCheck::held_to(const Check& base) const {
  const Spec& theirs = static_cast<const TestCheck&>(base).spec;
  auto tight = std::make_unique<TestCheck>(*this);
  auto restored = flake::tighten(tight->spec.suite, theirs.suite);
  if (spec.passes_unexplained && !theirs.passes_unexplained) {
    tight->spec.passes_unexplained = false;
    restored.push_back({"unexplained", &rules::unexplained});
  }
  if (!spec.protects_tests && theirs.protects_tests) {
    tight->spec.protects_tests = true;
    restored.push_back({"protect_tests", &rules::protected_tests});
  }
  return {std::move(tight), std::move(restored)};
}

report::CheckResult TestCheck::run(Context& context) const {
  const Observations seen = collect(spec, context);
  report::CheckResult result = report_on(spec, seen);
  if (context.shard.count > 1) result.observations = write_part(spec, seen);
  return result;
}

TrialMethod TestCheck::trial_method() const {
  flake::Spec suite = spec.suite;
  suite.shuffle = suite.shuffle.value_or(false);
  return flake::suite_trial_method(suite);
}

}  // namespace holdfast::checks::step
