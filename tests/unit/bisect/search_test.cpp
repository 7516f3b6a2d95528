#include "engine/bisect/search.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "engine/base/random.hpp"
#include "engine/bench/check.hpp"
#include "engine/record/check.hpp"
#include "engine/testing/hunt/check.hpp"
#include "support/catch.hpp"

namespace holdfast::bisect {
namespace {

Model flake_model(int runs) { return checks::flake::FlakeCheck({.runs = runs}).trial_method().model; }
Model bench_model() { return checks::bench::BenchCheck().trial_method().model; }
Model record_model() { return checks::record::RecordCheck().trial_method().model; }

const Symptom race{"Cache.Refresh", "timer fired late"};
const Symptom other_race{"Net.Connect", "refused"};

/// Commit i is named "i". With `random`, some commits fork from or merge an older one.
History make_history(std::size_t count, Random* random = nullptr) {
  std::vector<Commit> commits;
  std::set<std::size_t> tips{0};
  for (std::size_t i = 1; i <= count; ++i) {
    std::set<std::size_t> parents{i - 1};
    if (random != nullptr && i > 1) {
      if (const auto luck = random->below(6); luck == 0) parents = {random->below(i)};
      if (random->below(6) == 0 || i == count) parents.insert(tips.begin(), tips.end());
    }
    Commit commit{.id = std::to_string(i)};
    for (const auto parent : parents) {
      commit.parents.push_back(std::to_string(parent));
      tips.erase(parent);
    }
    tips.insert(i);
    commits.push_back(commit);
  }
  return {"0", commits};
}

struct Simulation : Commits {
  Simulation(const History& commits, std::size_t guilty, double chance, std::uint64_t seed)
      : history(commits), culprit(guilty), rate(chance), random(seed) {}

  std::string prepare(std::size_t commit) override {
    builds.push_back(commit);
    clock += build_time;
    return broken.contains(commit) ? "setup failed" : "";
  }
  Trial attempt(std::size_t commit, const Evidence&) override {
    clock += Seconds(1);
    ++attempts;
    Trial trial;
    if (masked.contains(commit)) return {.obstacle = "crashed"};
    if (random.uniform() < (history.inherits(commit, culprit) ? rate : background))
      trial.symptoms.push_back(race);
    if (commit < other_until) trial.symptoms.push_back(other_race);
    return trial;
  }
  void note(const Evidence& now, const Posterior*) override { last_noted = now; }
  Seconds now() const override { return clock; }
  bool interrupted() const override { return attempts >= interrupt_at; }

  Ending run(const Model& chosen = flake_model(20), const Limits& limits = {}) {
    model = chosen;
    return search(history, model, limits, *this, evidence);
  }
  Posterior posterior() const { return posterior_from(history, model, evidence); }

  const History& history;
  std::size_t culprit;
  double rate;
  Random random;
  double background = 0;
  std::set<std::size_t> broken, masked;
  std::size_t other_until = 0;
  int interrupt_at = 1'000'000;
  Seconds build_time{5};

  Model model;
  Evidence evidence;
  std::vector<std::size_t> builds;
  Evidence last_noted;
  int attempts = 0;
  Seconds clock{};
};

struct Score {
  int right = 0;
  int wrong = 0;
  int trials = 0;
  std::size_t builds = 0;
};

template <typename Adjust>
Score simulate(int searches, double rate, const Model& model, bool merges, Adjust adjust) {
  Score score;
  Random random(7);
  for (int i = 0; i < searches; ++i) {
    const auto history = make_history(63, merges ? &random : nullptr);
    Simulation lab(history, 1 + random.below(63), rate, random.next());
    adjust(lab);
    if (lab.run(model) == Ending::found)
      ++(lab.posterior().likeliest() == lab.culprit ? score.right : score.wrong);
    score.trials += lab.attempts;
    score.builds += lab.builds.size();
    REQUIRE(std::set(lab.builds.begin(), lab.builds.end()).size() == lab.builds.size());
  }
  return score;
}

const auto as_it_is = [](Simulation&) {};

TEST_CASE("a commit inherits through every parent, and not from a branch beside it", "[bisect]") {
  const History history("g", {{"a", {"g"}}, {"b", {"older"}}, {"c", {"b"}}, {"m", {"a", "c"}}});
  CHECK(history.inherits(4, 2));
  CHECK(history.inherits(2, History::good()));
  CHECK_FALSE(history.inherits(3, 1));
  CHECK_FALSE(history.inherits(1, 4));
  CHECK(history.inherited({1, 2, 4, 8, 16}) == std::vector<double>{1, 3, 5, 13, 31});
}

TEST_CASE("the probabilities are those of Bayes' rule", "[bisect]") {
  const auto history = make_history(2);
  const Model model{.affected = {{0.5, 1}}, .unaffected = {{0, 1}}};
  const std::vector<Tally> tallies{{.clear = 1}, {.clear = 2}, {.shown = 1}};
  const Posterior posterior(history, model, tallies);
  const double total = 0.05 / 8 + 0.475 / 4 + 0.475;
  CHECK(posterior.probabilities()[0] == Approx(0.05 / 8 / total));
  CHECK(posterior.probabilities()[2] == Approx(0.475 / total));
  CHECK(posterior.credible(0.9) == std::vector<std::size_t>{1, 2});
}

TEST_CASE("a flake's commit is found, whatever its rate and the history's shape", "[bisect]") {
  const bool merges = GENERATE(false, true);
  const auto fifth = simulate(20, 0.2, flake_model(20), merges, as_it_is);
  CHECK(fifth.right >= 19);
  CHECK(fifth.trials / 20 < 220);
  CHECK(simulate(2, 0.05, flake_model(20), merges, as_it_is).right == 2);
  const auto always = simulate(10, 1, flake_model(20), merges, as_it_is);
  CHECK(always.right == 10);
  CHECK(always.trials / 10 < 20);
}

TEST_CASE("a verdict that is now and then wrong does not mislead", "[bisect]") {
  const auto score = simulate(200, 0.95, bench_model(), true, [](Simulation& lab) { lab.background = 0.01; });
  CHECK(score.wrong <= 2);
  CHECK(score.right >= 190);
}

TEST_CASE("a record takes about as many trials as plain bisection", "[bisect]") {
  const auto score = simulate(30, 1, record_model(), false, as_it_is);
  CHECK(score.right == 30);
  CHECK(score.trials / 30 <= 14);
}

TEST_CASE("dear builds are traded for more runs", "[bisect]") {
  const auto with_builds_of = [](double seconds) {
    return simulate(8, 0.2, flake_model(20), false,
                    [&](Simulation& lab) { lab.build_time = Seconds(seconds); });
  };
  const auto cheap = with_builds_of(0.01);
  const auto dear = with_builds_of(100);
  CHECK(dear.builds < cheap.builds);
  CHECK(dear.builds / 8 <= 10);
}

TEST_CASE("each way in which a search ends", "[bisect]") {
  const auto history = make_history(63);
  Simulation lab(history, 40, 0.5, 3);

  SECTION("another failure, fixed since, is not counted") {
    lab.other_until = 50;
    REQUIRE(lab.run() == Ending::found);
    CHECK(lab.posterior().likeliest() == 40);
  }
  SECTION("a long stretch that does not build is stepped over") {
    for (std::size_t commit = 5; commit < 38; ++commit) lab.broken.insert(commit);
    REQUIRE(lab.run() == Ending::found);
    CHECK(lab.posterior().likeliest() == 40);
    CHECK(lab.builds.size() < 18);
  }
  SECTION("commits that cannot be tried leave a range") {
    lab.broken = {39, 40};
    lab.masked = {41};
    REQUIRE(lab.run() == Ending::inseparable);
    CHECK(lab.posterior().inseparable() == std::vector<std::size_t>{39, 40, 41, 42});
  }
  SECTION("too few trials leave a range that holds the culprit") {
    REQUIRE(lab.run(flake_model(20), {.trials = 20}) == Ending::out_of_budget);
    CHECK(lab.attempts == 20);
    const auto range = lab.posterior().credible(default_confidence);
    CHECK(std::count(range.begin(), range.end(), 40) == 1);
  }
  SECTION("the time budget") {
    CHECK(lab.run(flake_model(20), {.budget = Seconds(30)}) == Ending::out_of_budget);
    CHECK(lab.clock < Seconds(36));
  }
  SECTION("a bad commit that passes") {
    lab.rate = 0;
    CHECK(lab.run() == Ending::bad_is_good);
  }
  SECTION("an end that does not build") {
    lab.broken = {GENERATE(std::size_t{0}, std::size_t{63})};
    CHECK(lab.run() == Ending::end_unusable);
  }
  SECTION("an interrupted search goes on from its journal, without the trial that was cut short") {
    lab.interrupt_at = 25;
    REQUIRE(lab.run() == Ending::interrupted);
    const auto journal = write_journal(history, lab.last_noted);
    Simulation again(history, 40, 0.5, 4);
    again.evidence = read_journal(history, journal).value();
    CHECK(again.evidence == lab.evidence);
    CHECK(again.evidence.trials == 24);
    REQUIRE(again.run() == Ending::found);
    CHECK(again.posterior().likeliest() == 40);

    CHECK_FALSE(read_journal(make_history(5), journal));
    CHECK_FALSE(read_journal(history, journal.substr(0, 40)));
    CHECK_FALSE(read_journal(history, "[]"));
  }
}

TEST_CASE("a good commit that flakes too is not taken on trust, even after lucky passes", "[bisect]") {
  const auto history = make_history(63);
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    CHECK(Simulation(history, History::good(), 0.2, seed).run() == Ending::good_is_bad);
  }
}

}  // namespace
}  // namespace holdfast::bisect
