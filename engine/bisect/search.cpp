#include "engine/bisect/search.hpp"

#include <algorithm>
#include <cmath>

namespace holdfast::bisect {
namespace {

/// The good commit is tried until one that is as bad as the bad one would pass this rarely. The doubt that is
/// left stays in the posterior, and the search comes back to it if it matters.
constexpr double lucky_good = 0.1;

class Search {
 public:
  Search(const History& history, const Model& model, const Limits& limits, Commits& commits,
         Evidence& evidence)
      : history_(history),
        model_(model),
        limits_(limits),
        commits_(commits),
        evidence_(evidence),
        built_(history.size()) {
    evidence_.tallies.resize(history.size());
  }

  Ending run() {
    while (const auto commit = next_step()) {
      const Visit seen = visit(*commit);
      if (commits_.interrupted()) continue;
      built_[*commit] ? add_trial(*commit, seen.trial, seen.time)
                      : add_build(*commit, seen.trial.obstacle, seen.time);
    }
    return ending_;
  }

 private:
  /// A commit's build the first time, and a trial from then on.
  struct Visit {
    Trial trial;
    Seconds time;
  };

  /// None once `ending_` is known.
  std::optional<std::size_t> next_step() {
    const auto end = [&](Ending ending) {
      ending_ = ending;
      return std::nullopt;
    };
    if (commits_.interrupted()) return end(Ending::interrupted);
    std::optional<Posterior> posterior;
    if (evidence_.symptom) posterior.emplace(posterior_from(history_, model_, evidence_));
    commits_.note(evidence_, posterior ? &*posterior : nullptr);
    if (const auto ending = conclusion(posterior)) return end(*ending);
    const auto commit = posterior ? choose(*posterior) : history_.bad();
    if (!commit) return end(Ending::inseparable);
    const bool is_late = limits_.budget && commits_.now() - start_ >= *limits_.budget;
    return trials_ >= limits_.trials || is_late ? end(Ending::out_of_budget) : commit;
  }

  Visit visit(std::size_t commit) {
    const auto start = commits_.now();
    Trial trial =
        built_[commit] ? commits_.attempt(commit, evidence_) : Trial{.obstacle = commits_.prepare(commit)};
    return {std::move(trial), commits_.now() - start};
  }

  const Tally& good() const { return evidence_.tallies.front(); }
  const Tally& bad() const { return evidence_.tallies.back(); }

  bool good_is_checked(const Posterior& posterior) const {
    return evidence_.symptom->relative || std::pow(1 - posterior.rate(), good().clear) <= lucky_good;
  }

  std::optional<Ending> conclusion(const std::optional<Posterior>& posterior) const {
    if (!good().skipped.empty() || !bad().skipped.empty()) return Ending::end_unusable;
    if (!posterior) return bad().clear >= model_.patience ? std::optional(Ending::bad_is_good) : std::nullopt;
    if (good().shown > 0) return Ending::good_is_bad;
    if (!good_is_checked(*posterior)) return std::nullopt;
    const auto suspects = posterior->inseparable();
    if (posterior->probability_of(suspects) < limits_.confidence) return std::nullopt;
    if (suspects.front() == History::good()) return Ending::good_is_bad;
    return suspects.size() == 1 ? Ending::found : Ending::inseparable;
  }

  std::optional<std::size_t> choose(const Posterior& posterior) const {
    if (!good_is_checked(posterior)) return History::good();
    const bool timed = builds_ > 0 && trial_time_.count() > 0;
    return posterior.most_informative(built_, timed ? (build_time_ / builds_) / (trial_time_ / trials_) : 1);
  }

  void add_build(std::size_t commit, const std::string& obstacle, Seconds time) {
    build_time_ += time;
    ++builds_;
    built_[commit] = obstacle.empty();
    evidence_.tallies[commit].skipped = obstacle;
  }

  void add_trial(std::size_t commit, const Trial& trial, Seconds time) {
    trial_time_ += time;
    ++trials_;
    ++evidence_.trials;
    evidence_.runs += trial.runs;

    Tally& tally = evidence_.tallies[commit];
    const auto& seen = trial.symptoms;
    const bool shown = evidence_.symptom ? std::ranges::count(seen, *evidence_.symptom) > 0 : !seen.empty();
    if (!shown && !trial.obstacle.empty()) {
      // A commit that has answered before is only unlucky, so it gets longer.
      const int allowed = model_.attempts * (1 + tally.shown + tally.clear);
      if (++tally.unclear >= allowed) tally.skipped = trial.obstacle;
      return;
    }
    tally.unclear = 0;
    ++(shown && evidence_.symptom ? tally.shown : tally.clear);
    if (!evidence_.symptom) survey(seen, tally);
  }

  /// Chooses the commonest symptom once it has been seen enough. Until then every trial counts as clear.
  void survey(const std::vector<Symptom>& seen, Tally& tally) {
    for (const auto& symptom : seen) ++evidence_.survey[symptom];
    const auto commonest = std::max_element(evidence_.survey.begin(), evidence_.survey.end(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    if (commonest == evidence_.survey.end()) return;
    if (commonest->second < model_.sightings && tally.clear < model_.patience) return;
    evidence_.symptom = commonest->first;
    tally.shown = commonest->second;
    tally.clear -= tally.shown;
  }

  const History& history_;
  const Model& model_;
  const Limits& limits_;
  Commits& commits_;
  Evidence& evidence_;
  std::vector<bool> built_;
  Seconds start_ = commits_.now();
  Seconds build_time_{};
  Seconds trial_time_{};
  Ending ending_ = Ending::interrupted;
  int builds_ = 0;
  int trials_ = 0;
};

}  // namespace

Posterior posterior_from(const History& history, const Model& model, const Evidence& evidence) {
  return {history, model, evidence.tallies, evidence.symptom->relative};
}

Ending search(const History& history, const Model& model, const Limits& limits, Commits& commits,
              Evidence& evidence) {
  return Search(history, model, limits, commits, evidence).run();
}

}  // namespace holdfast::bisect
