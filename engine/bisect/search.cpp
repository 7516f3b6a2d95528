#include "engine/bisect/search.hpp"

#include <algorithm>
#include <cmath>

namespace holdfast::bisect {
namespace {

/// The good commit is tried until one that is as bad as the bad one would pass this rarely. The doubt that is
/// left stays in the posterior, and the search comes back to it if it matters.
constexpr double lucky_good = 0.1;

struct Search {
  const History& history;
  const Model& model;
  const Limits& limits;
  Commits& commits;
  Evidence& evidence;
  std::vector<bool> built = std::vector<bool>(history.size());
  Seconds began = commits.now();
  Seconds build_time{};
  Seconds trial_time{};
  int builds = 0;
  int trials = 0;

  Ending run() {
    while (!commits.interrupted()) {
      std::optional<Posterior> posterior;
      if (evidence.symptom) posterior.emplace(posterior_from(history, model, evidence));
      commits.note(evidence, posterior ? &*posterior : nullptr);
      if (const auto ending = conclusion(posterior)) return *ending;
      const auto commit = posterior ? choose(*posterior) : history.bad();
      if (!commit) return Ending::inseparable;
      const bool is_late = limits.budget && commits.now() - began >= *limits.budget;
      if (trials >= limits.trials || is_late) return Ending::out_of_budget;
      built[*commit] ? add_trial(*commit) : add_build(*commit);
    }
    return Ending::interrupted;
  }

  const Tally& good() const { return evidence.tallies.front(); }
  const Tally& bad() const { return evidence.tallies.back(); }

  bool good_is_checked(const Posterior& posterior) const {
    return evidence.symptom->relative || std::pow(1 - posterior.rate(), good().clear) <= lucky_good;
  }

  std::optional<Ending> conclusion(const std::optional<Posterior>& posterior) const {
    if (!good().skipped.empty() || !bad().skipped.empty()) return Ending::end_unusable;
    if (!posterior) return bad().clear >= model.patience ? std::optional(Ending::bad_is_good) : std::nullopt;
    if (good().shown > 0) return Ending::good_is_bad;
    if (!good_is_checked(*posterior)) return std::nullopt;
    const auto suspects = posterior->inseparable();
    if (posterior->probability_of(suspects) < limits.confidence) return std::nullopt;
    if (suspects.front() == History::good()) return Ending::good_is_bad;
    return suspects.size() == 1 ? Ending::found : Ending::inseparable;
  }

  std::optional<std::size_t> choose(const Posterior& posterior) const {
    if (!good_is_checked(posterior)) return History::good();
    const bool timed = builds > 0 && trial_time.count() > 0;
    return posterior.most_informative(built, timed ? (build_time / builds) / (trial_time / trials) : 1);
  }

  void add_build(std::size_t commit) {
    const auto start = commits.now();
    const std::string obstacle = commits.prepare(commit);
    if (commits.interrupted()) return;
    build_time += commits.now() - start;
    ++builds;
    built[commit] = obstacle.empty();
    evidence.tallies[commit].skipped = obstacle;
  }

  void add_trial(std::size_t commit) {
    const auto start = commits.now();
    const Trial trial = commits.attempt(commit, evidence);
    if (commits.interrupted()) return;
    trial_time += commits.now() - start;
    ++trials;
    ++evidence.trials;
    evidence.runs += trial.runs;

    Tally& tally = evidence.tallies[commit];
    const auto& seen = trial.symptoms;
    const bool shown = evidence.symptom ? std::ranges::count(seen, *evidence.symptom) > 0 : !seen.empty();
    if (!shown && !trial.obstacle.empty()) {
      // A commit that has answered before is only unlucky, so it gets longer.
      const int allowed = model.attempts * (1 + tally.shown + tally.clear);
      if (++tally.unclear >= allowed) tally.skipped = trial.obstacle;
      return;
    }
    tally.unclear = 0;
    ++(shown && evidence.symptom ? tally.shown : tally.clear);
    if (!evidence.symptom) survey(seen, tally);
  }

  /// Chooses the commonest symptom once it has been seen enough. Until then every trial counts as clear.
  void survey(const std::vector<Symptom>& seen, Tally& tally) {
    for (const auto& symptom : seen) ++evidence.survey[symptom];
    const auto commonest =
        std::ranges::max_element(evidence.survey, {}, [](const auto& each) { return each.second; });
    if (commonest == evidence.survey.end()) return;
    if (commonest->second < model.sightings && tally.clear < model.patience) return;
    evidence.symptom = commonest->first;
    tally.shown = commonest->second;
    tally.clear -= tally.shown;
  }
};

}  // namespace

Posterior posterior_from(const History& history, const Model& model, const Evidence& evidence) {
  return {history, model, evidence.tallies, evidence.symptom->relative};
}

Ending search(const History& history, const Model& model, const Limits& limits, Commits& commits,
              Evidence& evidence) {
  evidence.tallies.resize(history.size());
  return Search{history, model, limits, commits, evidence}.run();
}

}  // namespace holdfast::bisect
