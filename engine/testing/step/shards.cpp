// A test step that shards have shared. Each has its own tests, so their observations lie side by side.
#include <array>

#include <fmt/format.h>

#include "engine/testing/run/rows.hpp"
#include "engine/testing/run/rules.hpp"
#include "engine/testing/run/tally.hpp"
#include "engine/testing/step/check.hpp"

namespace holdfast::checks::flake {

constexpr Edit last_of(Edit) { return Edit::added; }

constexpr std::string_view name_of(Edit edit) {
  return std::array{"none", "moved", "possibly", "edited", "added"}.at(static_cast<std::size_t>(edit));
}

}  // namespace holdfast::checks::flake

namespace holdfast::checks::step {

void keys(auto& io, Is<ChangedTest> auto& x) { flake::fields(io, x.id, x.change, x.place, x.accepted_for); }
void keys(auto& io, Is<Attempts> auto& x) {
  flake::fields(io, x.passed, x.failed, x.absent, x.lost, x.crashed, x.spent, x.failures);
}
void keys(auto& io, Is<Followed> auto& x) {
  flake::fields(io, x.name.id, x.edit, x.declared, x.attempts, x.last_flaked);
  io.sparse("comesAndGoes", x.comes_and_goes);
  io.sparse("flakesOfKin", x.flakes_of_kin);
}
void keys(auto& io, Is<Spec> auto& x) {
  flake::fields(io, x.suite, x.suite.min_tests, x.suite.new_test_runs, x.retries);
  io.sparse("passesUnexplained", x.passes_unexplained);
  io.sparse("hasFixedRepeats", x.has_fixed_repeats);
  io.sparse("protectsTests", x.protects_tests);
}

void keys(auto& io, Is<Observations> auto& x) {
  flake::fields(io, x.head, x.followed, x.base_runs, x.can_select, x.can_shuffle, x.can_repeat,
                x.base_problem, x.knows_change, x.in_ci, x.out_of_budget, x.ran_to_the_end, x.most_excused,
                x.suite_time);
  io.sparse("cure", x.cure);
  io.sparse("sharesEnvironment", x.shares_environment);
  io.sparse("wasGreen", x.was_green);
  io.sparse("changed", x.changed);
  io.sparse("knowsDropped", x.knows_dropped);
}

namespace {

void add_share(Observations& whole, Observations share) {
  for (auto& test : share.followed) whole.followed.push_back(std::move(test));
  // Every shard finds the same tests gone from the source, but for those that it has itself reported.
  std::set<std::string_view> removed;
  for (const auto& test : share.changed) removed.insert(test.id);
  std::erase_if(whole.changed, [&](const ChangedTest& test) {
    return test.change == report::TestChange::removed && share.head.runs > 0 && !removed.contains(test.id);
  });
  std::ranges::copy_if(share.changed, std::back_inserter(whole.changed),
                       [](const ChangedTest& test) { return test.change != report::TestChange::removed; });
  whole.base_runs += share.base_runs;
  whole.suite_time = std::max(whole.suite_time, share.suite_time);
  whole.most_excused = std::max(whole.most_excused, share.most_excused);
  if (whole.base_problem.empty() || !share.cure.empty()) {
    std::tie(whole.base_problem, whole.cure, whole.shares_environment) =
        std::tie(share.base_problem, share.cure, share.shares_environment);
  }
  whole.was_green &= share.was_green;
  whole.out_of_budget |= share.out_of_budget;
  whole.ran_to_the_end &= share.ran_to_the_end;
}

void require_enough_tests(const flake::Spec& spec, const flake::Observations& seen, flake::Tally& tally) {
  const auto ran = std::ranges::count_if(seen.tests, [](const auto& test) { return test.runs() > 0; });
  if (ran == 0 && seen.unreported.count == 0 && seen.failing.count == 0) {
    tally.add_problem({}, {&flake::rules::nothing_ran, "no shard ran any test"});
  } else if (ran < spec.min_tests) {
    tally.add_problem(
        {}, {&flake::rules::too_few_tests, fmt::format("only {} ran in all the shards, and min_tests is {}",
                                                       plural(ran, "test"), spec.min_tests)});
  }
}

}  // namespace

std::string write_part(const Spec& spec, const Observations& seen) { return flake::write_rows(spec, seen); }

report::CheckResult pool(const std::vector<report::CheckResult>& parts) {
  Spec spec;
  auto shares = flake::read_rows<Observations>(parts, spec, spec.suite.common);
  Observations& whole = shares.front();
  flake::Tally tally(whole.head);
  for (std::size_t shard = 1; shard < shares.size(); ++shard) {
    tally.merge(shares[shard].head);
    add_share(whole, std::move(shares[shard]));
  }
  for (const auto& part : parts) {
    for (const auto& test : part.tests) {
      if (test.duration_ms) whole.seconds.emplace(test.id, *test.duration_ms / 1000);
    }
  }
  require_enough_tests(spec.suite, whole.head, tally);
  return report_on(spec, whole);
}

}  // namespace holdfast::checks::step
