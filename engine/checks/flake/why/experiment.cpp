#include "engine/checks/flake/why/experiment.hpp"

#include <algorithm>
#include <array>

#include "engine/checks/driver.hpp"
#include "engine/stats/rates.hpp"

namespace holdfast::checks::flake::why {
namespace {

/// A contrast is tested only after so many runs, and the threshold pays for each look. The look when the
/// budget ends takes the place of the next. One that is above `hopeless` is dropped, which risks no false
/// cause.
struct Look {
  int runs;
  double hopeless;
};
constexpr std::array looks{Look{8, 1}, Look{16, 0.7}, Look{32, 0.12}, Look{64, 0.02}, Look{128, 0}};
/// The chance of naming any cause for a test that none of the conditions affects.
constexpr double false_cause_rate = 0.02;
/// How long to wait for a failure that can be replayed.
constexpr int longest_wait = 64;
/// The rest of the budget is for narrowing and reproducing.
constexpr double experiment_share = 0.75;

void add_sample(Arm* arm, Sample sample) {
  ++arm->tries;
  if (!sample.failed) return;
  ++arm->count.runs;
  if (*sample.failed && arm->count.failed++ == 0) arm->count.message = sample.message;
  auto& example = *sample.failed ? arm->failure : arm->pass;
  if (!example) example = std::move(sample);
}

}  // namespace

double Contrast::p_value() const {
  if (varied.runs == 0 || control.runs == 0) return 1;
  return std::min(
      1.0, 2 * stats::more_failures_p_value(worse().failed, worse().runs, better().failed, better().runs));
}

double threshold(std::size_t contrasts) {
  return false_cause_rate / static_cast<double>(std::max<std::size_t>(contrasts, 1) * looks.size());
}

const Contrast* decisive(const std::vector<Contrast>& contrasts) {
  const Contrast* best = nullptr;
  for (const auto& contrast : contrasts) {
    if (contrast.p_value() >= threshold(contrasts.size())) continue;
    if (best == nullptr ||
        std::pair(contrast.cause, contrast.p_value()) < std::pair(best->cause, best->p_value()))
      best = &contrast;
  }
  return best;
}

std::vector<Variation> surroundings(const Condition& usual, const Spec& spec,
                                    const MachineVariables& variables) {
  std::vector<Variation> all;
  const auto vary = [&](Cause cause, std::string label) -> Condition& {
    return all.emplace_back(Variation{cause, std::move(label), usual}).condition;
  };
  vary(Cause::temporary_folder, "reused TMPDIR").folder = Condition::Folder::reused;
  for (const auto& zone : variables.time_zones) vary(Cause::time_zone, "TZ=" + zone).env["TZ"] = zone;
  for (const auto& locale : variables.locales) vary(Cause::locale, "LC_ALL=" + locale).env["LC_ALL"] = locale;
  if (variables.cpu) vary(Cause::load, "starved of CPU").starved = true;
  if (spec.report.empty()) vary(Cause::copies, "beside 3 copies").copies = true;
  return all;
}

Experiment::Experiment(Trials& trials, const Spec& spec, const MachineVariables& variables,
                       std::uint64_t seed)
    : trials_(trials), random_(seed) {
  plan_orders();
  failing_seed_ = add_arm("a seed that failed", usual_->condition, false);
  passing_seed_ = add_arm("a seed that passed", usual_->condition, false);
  compare(Cause::seed, failing_seed_, passing_seed_);
  for (auto& variation : surroundings(usual_->condition, spec, variables)) {
    // A folder is reused only from its second run on.
    if (variation.cause == Cause::temporary_folder && trials_.within(experiment_share))
      trials_.run(variation.condition);
    compare(variation.cause, add_arm(std::move(variation.label), std::move(variation.condition)), usual_);
  }
  if (!variables.cpu) untried_.emplace_back(Untried::no_taskset);
  if (!spec.report.empty()) untried_.emplace_back(Untried::fixed_report);
}

void Experiment::plan_orders() {
  const auto& command = trials_.command();
  usual_ = suite_ = add_arm(trials_.target() ? "in the suite" : "as it is", {});
  if (trials_.target() && command.can_select() &&
      trials_.sample({.only = {*trials_.target()}}).failed.has_value()) {
    usual_ = alone_ = add_arm("alone", {.only = {*trials_.target()}});
    compare(Cause::order, alone_, suite_);
  } else {
    untried_.emplace_back(!trials_.target()      ? Untried::no_test
                          : command.can_select() ? Untried::selection_failed
                                                 : Untried::no_selection);
  }
  if (!command.can_shuffle()) {
    untried_.emplace_back(Untried::no_shuffle);
    return;
  }
  shuffled_ = add_arm("shuffled", {.shuffled = true});
  compare(Cause::order, shuffled_, suite_);
  if (!command.adapter()->replays_order) return;
  failing_order_ = add_arm("an order that failed", {.shuffled = true}, false);
  own_order_ = add_arm("own order, same seed", {}, false);
  compare(Cause::order, failing_order_, own_order_);
}

Arm* Experiment::add_arm(std::string label, Condition condition, bool ready) {
  return &arms_.emplace_back(Arm{.condition = std::move(condition),
                                 .count = {.label = std::move(label), .arm = arms_.size()},
                                 .ready = ready});
}

void Experiment::compare(Cause cause, Arm* varied, Arm* control) {
  pairs_.push_back({varied, control, {cause, varied->count, control->count}});
}

/// The runs that suggest a seed are not counted for it, so chance alone cannot make it look guilty.
void Experiment::start_replays() {
  const auto replay = [](Arm* arm, const Sample& sample) {
    arm->condition.seed = sample.condition.seed;
    arm->ready = true;
  };
  if (!failing_seed_->ready && usual_->failure && usual_->pass) {
    replay(failing_seed_, *usual_->failure);
    replay(passing_seed_, *usual_->pass);
  }
  if (failing_order_ != nullptr && !failing_order_->ready && shuffled_->failure) {
    replay(failing_order_, *shuffled_->failure);
    replay(own_order_, *shuffled_->failure);
  }
}

std::vector<Arm*> Experiment::arms_to_sample() {
  std::vector<Arm*> chosen;
  const auto choose = [&](Arm* arm) {
    if (std::ranges::find(chosen, arm) == chosen.end()) chosen.push_back(arm);
  };
  for (const auto& pair : pairs_) {
    if (!pair.open) continue;
    if (pair.varied->ready) {
      choose(pair.varied);
      choose(pair.control);
    } else if (Arm* source = pair.varied == failing_seed_ ? usual_ : shuffled_;
               source->tries < longest_wait) {
      choose(source);
    }
  }
  random_.shuffle(chosen);
  return chosen;
}

void Experiment::look(Pair& pair) const {
  for (const auto& each : looks) {
    if (pair.varied->tries != each.runs) continue;
    pair.seen = {pair.seen.cause, pair.varied->count, pair.control->count};
    const double p = pair.seen.p_value();
    pair.open = p >= threshold(pairs_.size()) && p <= each.hopeless;
  }
}

/// A supported cause settles it, unless one that would be named in its place is close to support.
bool Experiment::settled() const {
  const auto all = contrasts();
  const Contrast* found = decisive(all);
  return found != nullptr && std::ranges::none_of(pairs_, [&](const Pair& pair) {
           return pair.open && pair.seen.cause < found->cause && pair.seen.p_value() < 0.1;
         });
}

void Experiment::end_round(bool in_time) {
  for (auto& pair : pairs_) {
    if (pair.open && in_time) look(pair);
    if (pair.open && !in_time) pair.seen = {pair.seen.cause, pair.varied->count, pair.control->count};
  }
  start_replays();
}

bool Experiment::conduct() {
  bool in_time = true;
  const auto plan = [&] {
    end_round(in_time);
    return in_time && !settled() ? arms_to_sample() : std::vector<Arm*>{};
  };
  const auto run = [&](const Arm* arm, std::optional<int> /*cpu*/) {
    in_time = trials_.within(experiment_share);
    return in_time ? std::optional(trials_.sample(arm->condition)) : std::nullopt;
  };
  drive(plan, run, add_sample);
  return in_time;
}

std::vector<Contrast> Experiment::contrasts() const {
  std::vector<Contrast> all;
  all.reserve(pairs_.size());
  for (const auto& pair : pairs_) all.push_back(pair.seen);
  return all;
}

std::vector<const Arm*> Experiment::orders() const {
  std::vector<const Arm*> all{suite_, failing_order_, shuffled_};
  std::erase(all, nullptr);
  return all;
}

const Arm* Experiment::failing_arm(const Contrast* contrast) const {
  if (contrast == nullptr && usual_->failure) return usual_;
  for (const auto& arm : arms_) {
    if (arm.failure && (contrast == nullptr || arm.count.arm == contrast->worse().arm)) return &arm;
  }
  return nullptr;
}

}  // namespace holdfast::checks::flake::why
