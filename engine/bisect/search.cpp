#include <holdfast/bisect/search.hpp>

#include <algorithm>
#include <cmath>

namespace holdfast::bisect {
namespace {

/// The good commit is tried until one that is as bad as the bad one would pass this rarely. The doubt that is
/// left stays in the belief, and the search comes back to it if it matters.
constexpr double lucky_good = 0.1;

class Search {
 public:
  Search(const History& history, const Model& model, const Limits& limits, Lab& lab, Evidence& evidence)
      : history_(history),
        model_(model),
        limits_(limits),
        lab_(lab),
        evidence_(evidence),
        built_(history.size()) {
    evidence_.tallies.resize(history.size());
  }

  Ending run() {
    while (!lab_.interrupted()) {
      std::optional<Belief> belief;
      if (evidence_.symptom) belief.emplace(belief_from(history_, model_, evidence_));
      lab_.note(evidence_, belief ? &*belief : nullptr);
      if (const auto ending = conclusion(belief)) return *ending;

      const auto commit = belief ? choose(*belief) : history_.bad();
      if (!commit) return Ending::inseparable;
      if (trials_ >= limits_.trials || (limits_.budget && lab_.now() - start_ >= *limits_.budget)) {
        return Ending::out_of_budget;
      }
      if (built_[*commit]) {
        try_once(*commit);
      } else {
        build(*commit);
      }
    }
    return Ending::interrupted;
  }

 private:
  const Tally& good() const { return evidence_.tallies.front(); }
  const Tally& bad() const { return evidence_.tallies.back(); }

  bool good_is_checked(const Belief& belief) const {
    return evidence_.symptom->relative || std::pow(1 - belief.rate(), good().clear) <= lucky_good;
  }

  std::optional<Ending> conclusion(const std::optional<Belief>& belief) const {
    if (!good().skipped.empty() || !bad().skipped.empty()) return Ending::end_unusable;
    if (!belief) return bad().clear >= model_.patience ? std::optional(Ending::bad_is_good) : std::nullopt;
    if (good().shown > 0) return Ending::good_is_bad;
    if (!good_is_checked(*belief)) return std::nullopt;
    const auto suspects = belief->inseparable();
    if (belief->probability_of(suspects) < limits_.confidence) return std::nullopt;
    if (suspects.front() == History::good()) return Ending::good_is_bad;
    return suspects.size() == 1 ? Ending::found : Ending::inseparable;
  }

  std::optional<std::size_t> choose(const Belief& belief) const {
    if (!good_is_checked(belief)) return History::good();
    const bool timed = builds_ > 0 && trial_time_.count() > 0;
    return belief.most_informative(built_, timed ? (build_time_ / builds_) / (trial_time_ / trials_) : 1);
  }

  void build(std::size_t commit) {
    const auto start = lab_.now();
    const auto obstacle = lab_.prepare(commit);
    if (lab_.interrupted()) return;
    build_time_ += lab_.now() - start;
    ++builds_;
    built_[commit] = obstacle.empty();
    evidence_.tallies[commit].skipped = obstacle;
  }

  void try_once(std::size_t commit) {
    const auto start = lab_.now();
    const Trial trial = lab_.attempt(commit, evidence_);
    if (lab_.interrupted()) return;
    trial_time_ += lab_.now() - start;
    ++trials_;
    ++evidence_.trials;
    evidence_.runs += trial.runs;

    Tally& tally = evidence_.tallies[commit];
    const auto& seen = trial.symptoms;
    const bool shown =
        evidence_.symptom ? std::count(seen.begin(), seen.end(), *evidence_.symptom) > 0 : !seen.empty();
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
  Lab& lab_;
  Evidence& evidence_;
  std::vector<bool> built_;
  Seconds start_ = lab_.now();
  Seconds build_time_{};
  Seconds trial_time_{};
  int builds_ = 0;
  int trials_ = 0;
};

}  // namespace

Belief belief_from(const History& history, const Model& model, const Evidence& evidence) {
  return {history, model, evidence.tallies, evidence.symptom->relative};
}

Ending search(const History& history, const Model& model, const Limits& limits, Lab& lab,
              Evidence& evidence) {
  return Search(history, model, limits, lab, evidence).run();
}

}  // namespace holdfast::bisect
