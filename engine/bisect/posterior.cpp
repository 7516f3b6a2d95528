#include "engine/bisect/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace holdfast::bisect {
namespace {

/// The prior chance that the user's good commit is not good.
constexpr double doubt_in_good = 0.05;
/// Beyond this, trials of commits that are already built would use up the runs for next to nothing.
constexpr double dearest_build = 100;
constexpr int longest_visit = 1024;

struct Fit {
  double log_likelihood = 0;
  double mean_rate = 0;
};

/// How well the counts fit one of `rates`, whichever it is.
Fit fit_rates(const std::vector<Rate>& rates, int shown, int clear) {
  // Scaled by the best fit that any rate could have, so that long series do not underflow to nothing.
  const auto log_likelihood = [&](double rate) {
    return (shown == 0 ? 0 : shown * std::log(rate)) + (clear == 0 ? 0 : clear * std::log1p(-rate));
  };
  const double scale = log_likelihood(static_cast<double>(shown) / std::max(shown + clear, 1));
  double total = std::numeric_limits<double>::min();
  double moment = 0;
  for (const auto& rate : rates) {
    const double share = rate.weight * std::exp(log_likelihood(rate.value) - scale);
    total += share;
    moment += share * rate.value;
  }
  return {scale + std::log(total), moment / total};
}

double entropy(double p) { return p <= 0 || p >= 1 ? 0 : -p * std::log2(p) - (1 - p) * std::log2(1 - p); }

/// Bits for each trial's worth of time, from the best of visits that end at the first symptom or after 1, 2,
/// 4… trials. `affected` is the chance that the commit inherits the culprit.
double information_rate(double affected, double rate, double background, double build_cost) {
  double best = 0;
  for (int trials = 1; trials <= longest_visit; trials *= 2) {
    const double hit = 1 - std::pow(1 - rate, trials);
    const double false_hit = 1 - std::pow(1 - background, trials);
    const double bits = entropy(affected * hit + (1 - affected) * false_hit) - affected * entropy(hit) -
                        (1 - affected) * entropy(false_hit);
    const double now = bits / (build_cost + affected * hit / rate + (1 - affected) * trials);
    if (now <= best) break;
    best = now;
  }
  return best;
}

}  // namespace

Posterior::Posterior(const History& history, const Model& model, const std::vector<Tally>& tallies,
                     bool good_is_certain)
    : history_(history), tallies_(tallies) {
  std::vector<std::size_t> tried;
  int all_shown = 0;
  int all_clear = 0;
  for (std::size_t commit = 0; commit < history.size(); ++commit) {
    if (tallies[commit].shown + tallies[commit].clear > 0) tried.push_back(commit);
    all_shown += tallies[commit].shown;
    all_clear += tallies[commit].clear;
  }

  const double doubt = good_is_certain ? 0 : doubt_in_good;
  // Culprits between the same tried commits have the same counts, and so the same fits.
  std::map<std::pair<int, int>, std::pair<Fit, Fit>> fits;
  std::vector<const std::pair<Fit, Fit>*> fit_of;
  for (std::size_t culprit = 0; culprit < history.size(); ++culprit) {
    int shown = 0;
    int clear = 0;
    for (const auto commit : tried) {
      if (!history.inherits(commit, culprit)) continue;
      shown += tallies[commit].shown;
      clear += tallies[commit].clear;
    }
    const auto [fit, added] = fits.try_emplace({shown, clear});
    if (added) {
      fit->second = {fit_rates(model.affected, shown, clear),
                     fit_rates(model.unaffected, all_shown - shown, all_clear - clear)};
    }
    fit_of.push_back(&fit->second);
    const double prior =
        culprit == History::good() ? doubt : (1 - doubt) / static_cast<double>(history.bad());
    probabilities_.push_back(std::log(prior) + fit->second.first.log_likelihood +
                             fit->second.second.log_likelihood);
  }

  const double top = probabilities_[likeliest()];
  for (auto& value : probabilities_) value = std::exp(value - top);
  const double total = std::accumulate(probabilities_.begin(), probabilities_.end(), 0.0);
  for (std::size_t culprit = 0; culprit < history.size(); ++culprit) {
    probabilities_[culprit] /= total;
    rate_ += probabilities_[culprit] * fit_of[culprit]->first.mean_rate;
    background_ += probabilities_[culprit] * fit_of[culprit]->second.mean_rate;
  }
  rate_ = std::min(rate_, 1.0);
}

std::size_t Posterior::likeliest() const {
  return static_cast<std::size_t>(std::ranges::max_element(probabilities_) - probabilities_.begin());
}

std::vector<std::size_t> Posterior::inseparable() const {
  const auto best = likeliest();
  std::vector<std::size_t> group;
  for (std::size_t rival = 0; rival < history_.size(); ++rival) {
    const auto separates = [&](std::size_t commit) {
      return tallies_[commit].skipped.empty() &&
             history_.inherits(commit, best) != history_.inherits(commit, rival);
    };
    auto commit = std::min(best, rival);
    while (commit < history_.size() && !separates(commit)) ++commit;
    if (commit == history_.size()) group.push_back(rival);
  }
  return group;
}

std::vector<std::size_t> Posterior::credible(double confidence) const {
  std::vector<std::size_t> commits(history_.size());
  std::iota(commits.begin(), commits.end(), 0);
  std::stable_sort(commits.begin(), commits.end(),
                   [&](std::size_t a, std::size_t b) { return probabilities_[a] > probabilities_[b]; });
  std::size_t count = 0;
  for (double sum = 0; count < commits.size() && sum < confidence; ++count)
    sum += probabilities_[commits[count]];
  commits.resize(count);
  std::sort(commits.begin(), commits.end());
  return commits;
}

double Posterior::probability_of(const std::vector<std::size_t>& commits) const {
  double sum = 0;
  for (const auto commit : commits) sum += probabilities_[commit];
  return std::min(sum, 1.0);
}

/// Broken builds come in stretches, so a commit is likely to share the fate of the nearest that were tried.
std::vector<double> Posterior::chances_to_build(const std::vector<bool>& built) const {
  const auto count = history_.size();
  const auto distances = [&](const auto& marked) {
    std::vector<double> distance(count, std::numeric_limits<double>::max());
    for (std::size_t i = 0; i < count; ++i)
      distance[i] = marked(i) ? 0 : i > 0 ? distance[i - 1] + 1 : distance[i];
    for (std::size_t i = count - 1; i > 0; --i) distance[i - 1] = std::min(distance[i - 1], distance[i] + 1);
    return distance;
  };
  auto chances = distances([&](std::size_t i) { return !tallies_[i].skipped.empty(); });
  const auto to_working = distances([&](std::size_t i) {
    return tallies_[i].skipped.empty() && (built[i] || i == History::good() || i == history_.bad());
  });
  for (std::size_t i = 0; i < count; ++i)
    chances[i] = chances[i] == 0 ? 0 : 1 / (1 + to_working[i] / chances[i]);
  return chances;
}

std::optional<std::size_t> Posterior::most_informative(const std::vector<bool>& built,
                                                       double build_cost) const {
  const auto affected = history_.inherited(probabilities_);
  const auto chances = chances_to_build(built);
  std::optional<std::size_t> best;
  double most = 1e-12;  // Below this it is rounding.
  for (std::size_t commit = 0; commit < history_.bad(); ++commit) {
    const double cost = built[commit] ? 0 : std::min(build_cost, dearest_build);
    // No visit tells more than whether the commit is affected, and that bound is quick to work out.
    if (chances[commit] * entropy(affected[commit]) / (cost + 1) <= most) continue;
    const double score = chances[commit] * information_rate(affected[commit], rate_, background_, cost);
    if (score <= most) continue;
    most = score;
    best = commit;
  }
  return best;
}

}  // namespace holdfast::bisect
