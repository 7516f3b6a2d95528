#include "engine/testing/why/experiment.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/process/cpus.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::checks::flake::why {
namespace {

/// A contrast is dropped if, with so many runs of each arm, it leads by fewer standard errors than this.
struct Checkpoint {
  int runs;
  double least_lead;
};
constexpr std::array checkpoints{Checkpoint{8, 0}, Checkpoint{16, 0.7}, Checkpoint{32, 1.7},
                                 Checkpoint{64, 2.4}, Checkpoint{128, HUGE_VAL}};
/// A lead that is worth some more runs, or a mention.
constexpr double promising_lead = 2, slight_lead = 1.1;
/// The chance that the experiment names any cause for a test that none of the conditions affects.
constexpr double false_cause_rate = 0.018;
/// How long to wait for a failure that can be replayed.
constexpr int longest_wait = 64;
/// The rest of the budget is for narrowing and reproducing.
constexpr double experiment_share = 0.85;
/// If a polluter, and no test that cleans up after it, comes first in a third of all orders, so many miss it
/// 4 times in 100.
constexpr int first_shuffles = 8;
constexpr double first_shuffles_share = 0.3;

/// A test that fails more without workers depends on the order, and not on them.
bool points_away(const Contrast& contrast) {
  return contrast.cause == Cause::workers && contrast.varied.rate() > contrast.control.rate();
}

/// Whether so many of its runs have had no result that more are of no use.
bool is_barren(const Arm* arm) {
  return arm->tries - arm->count.runs >=
         (arm->count.runs == 0 ? checkpoints.front() : checkpoints.back()).runs;
}

/// The two ends of the day, so that at any hour one of them has another date; then UTC, which CI runs in.
std::vector<std::string> time_zones() {
  std::error_code ignored;
  // Go and JavaScript take only names, and the C library knows a name only from its database.
  if (std::filesystem::exists("/usr/share/zoneinfo/Pacific/Kiritimati", ignored))
    return {"Pacific/Kiritimati", "Pacific/Pago_Pago", "UTC"};
  return {"<+14>-14", "<-11>11", "UTC"};
}

/// Only installed ones: with any other, many programs fail for a reason that no user would meet.
std::vector<std::string> locales(process::Runner& runner) {
  const std::string installed = process::capture(runner, {.argv = {"locale", "-a"}}).out;
  std::vector<std::string> chosen{"C"};
  for (const char* pattern :
       {R"((?im)^(?:C|en_US)\.utf-?8$)", R"((?im)^(?:tr_TR|de_DE|fr_FR|es_ES|ru_RU|pt_BR)\.utf-?8$)"}) {
    if (const auto found = Regex(pattern).find(installed); !found.empty()) chosen.emplace_back(found[0]);
  }
  return chosen;
}

}  // namespace

void Arm::add(Sample sample) {
  ++tries;
  spent += sample.took;
  count.add(sample.failed, sample.message);
  if (!sample.failed) return;
  auto& example = *sample.failed ? failure : pass;
  if (!example) example = std::move(sample);
}

const Contrast* decisive(const std::vector<Contrast>& contrasts) {
  const auto found = std::ranges::find_if(contrasts, &Contrast::supported);
  return found == contrasts.end() ? nullptr : &*found;
}

const Contrast* strongest(const std::vector<Contrast>& contrasts) {
  const auto found = std::ranges::max_element(contrasts, {}, &Contrast::lead);
  return found == contrasts.end() || found->lead() < slight_lead ? nullptr : &*found;
}

const Contrast* answer(const Evidence& evidence) {
  constexpr double likely = 0.03;
  if (const Contrast* found = decisive(evidence.contrasts)) return found;
  const Contrast* lead = strongest(evidence.contrasts);
  return evidence.budget_ended && lead != nullptr && lead->p_value() <= likely ? lead : nullptr;
}

MachineVariables variables_of_this_machine(process::Runner& runner) {
  MachineVariables variables{.time_zones = time_zones(), .locales = locales(runner)};
  if (const auto cpus = runner.cpus(); !cpus.empty() && !process::pinning_words(cpus.front()).empty())
    variables.cpu = cpus.front();
  return variables;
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
  if (variables.cpu) vary(Cause::load, "starved of CPU").starved_on = variables.cpu;
  if (spec.report.empty()) vary(Cause::copies, "beside 3 copies").copies = true;
  return all;
}

Experiment::Experiment(Trials& trials, const Spec& spec, const MachineVariables& variables,
                       std::uint64_t seed)
    : trials_(trials), random_(seed) {
  plan_orders();
  if (alone_ != nullptr && trials_.command().can_repeat()) {
    twice_ = add_arm("twice in one process", {.only = alone_->condition.only, .twice = true});
    compare(Cause::second_run, twice_, alone_);
  }
  failing_seed_ = add_arm("a seed that failed", usual_->condition, false);
  passing_seed_ = add_arm("a seed that passed", usual_->condition, false);
  compare(Cause::seed, failing_seed_, passing_seed_);
  for (auto& variation : surroundings(usual_->condition, spec, variables))
    compare(variation.cause, add_arm(std::move(variation.label), std::move(variation.condition)), usual_);
  std::ranges::stable_sort(pairs_, {}, &Pair::cause);
  if (!variables.cpu) untried_.emplace_back(Untried::no_pinning);
  if (!spec.report.empty()) untried_.emplace_back(Untried::fixed_report);
}

void Experiment::plan_orders() {
  const auto& command = trials_.command();
  usual_ = suite_ = add_arm(trials_.target() ? "in the suite" : "as it is", {});
  Sample first;
  if (trials_.target() && command.can_select()) first = trials_.sample({.only = {*trials_.target()}});
  if (first.failed) {
    usual_ = alone_ = add_arm("alone", {.only = {*trials_.target()}});
    alone_->add(std::move(first));
    compare(Cause::order, alone_, suite_);
  } else {
    untried_.emplace_back(!trials_.target()      ? Untried::no_test
                          : command.can_select() ? Untried::selection_failed
                                                 : Untried::no_selection);
  }
  if (command.can_run_serially())
    compare(Cause::workers, add_arm("without workers", {.serial = true}), suite_);
  if (!command.can_shuffle()) return untried_.push_back(Untried::no_shuffle);
  shuffled_ = add_arm("shuffled", {.shuffled = true});
  compare(Cause::order, shuffled_, suite_);
  if (!command.adapter()->order.replays) return;
  failing_order_ = add_arm("an order that failed", {.shuffled = true}, false);
  own_order_ = add_arm("own order, same seed", {}, false);
  compare(Cause::order, failing_order_, own_order_);
}

Arm* Experiment::add_arm(std::string label, Condition condition, bool ready) {
  return &arms_.emplace_back(Arm{.condition = std::move(condition),
                                 .count = {.label = std::move(label), .arm = arms_.size()},
                                 .ready = ready});
}

void Experiment::look_for_order() {
  if (alone_ == nullptr) return;
  // These runs chose the test, so they show an order and count for nothing.
  for (auto& sample : trials_.take_survey()) {
    Arm* arm = sample.condition.shuffled == true ? shuffled_ : suite_;
    if (arm != nullptr && sample.failed) (*sample.failed ? arm->failure : arm->pass) = std::move(sample);
  }
  const auto next = [&]() -> Arm* {
    if (!trials_.within(first_shuffles_share) || (alone_->failure && alone_->pass)) return nullptr;
    if (alone_->tries < 2) return alone_;
    if (twice_ != nullptr && alone_->pass && twice_->tries == 0) return twice_;
    if (differs(twice_) || differs(suite_) || differs(shuffled_)) return nullptr;
    if (suite_->tries == 0 && !suite_->pass && !suite_->failure) return suite_;
    return shuffled_ != nullptr && shuffled_->tries < first_shuffles ? shuffled_ : nullptr;
  };
  while (Arm* arm = next()) arm->add(trials_.sample(arm->condition));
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

bool Experiment::Pair::looks_different() const {
  return open && varied->count.runs > 0 && control->count.runs > 0 &&
         std::abs(varied->count.rate() - control->count.rate()) > 0.5;
}

/// The quicker arm goes first, so that a budget that ends leaves the most evidence.
std::vector<Arm*> Experiment::follow_up() const {
  const auto pair = std::ranges::find_if(pairs_, &Pair::looks_different);
  if (pair == pairs_.end()) return {};
  const auto rank = [&](const Arm* arm) {
    return std::pair(arm->count.runs >= checkpoints.at(pair->checkpoint).runs, arm->spent);
  };
  return {rank(pair->varied) <= rank(pair->control) ? pair->varied : pair->control};
}

std::vector<Arm*> Experiment::whole_round() {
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
  // The whole suite gets no more of the time than the test by itself does.
  const auto is_whole = [](const Arm* arm) { return arm->condition.only.empty(); };
  Seconds lead{};
  for (const auto& arm : arms_) lead += is_whole(&arm) ? arm.spent : -arm.spent;
  if (lead > Seconds(0) && !std::ranges::all_of(chosen, is_whole)) std::erase_if(chosen, is_whole);
  random_.shuffle(chosen);
  return chosen;
}

void Experiment::look(Pair& pair) const {
  // Two runs fail more often than one, whatever the cause.
  if (pair.cause == Cause::second_run && pair.control->failure) pair.open = false;
  if (!pair.open) return;
  const Contrast seen{pair.cause, pair.varied->count, pair.control->count, true};
  if (!points_away(seen) && seen.p_value() < threshold()) pair.supported = seen;
  pair.open = !pair.supported && !is_barren(pair.varied) && !is_barren(pair.control);
  while (pair.open && std::min(seen.varied.runs, seen.control.runs) >= checkpoints.at(pair.checkpoint).runs)
    pair.open = seen.lead() >= checkpoints.at(pair.checkpoint++).least_lead && !points_away(seen);
}

/// A supported cause settles it, unless one that would be named in its place may yet be supported. So does a
/// test that fails whatever is tried.
bool Experiment::settled() const {
  const auto found =
      std::ranges::find_if(pairs_, [](const Pair& pair) { return pair.supported.has_value(); });
  if (found == pairs_.end())
    return !ever_passed() && std::ranges::all_of(arms_, [&](const Arm& arm) {
      return !arm.ready || &arm == twice_ || arm.tries >= (arm.condition.only.empty() ? 1 : 2);
    });
  return std::none_of(pairs_.begin(), found, [&](const Pair& pair) {
    // Copies add load, and a second run, like a copy, finds what the first left in its folder. A test
    // that runs alone has no workers beside it.
    const bool is_part_of_it = (found->cause == Cause::copies && pair.cause == Cause::load) ||
                               (found->cause == Cause::order && pair.cause == Cause::workers) ||
                               ((found->cause == Cause::copies || found->cause == Cause::second_run) &&
                                pair.cause == Cause::temporary_folder);
    return pair.open && pair.cause < found->cause &&
           (pair.looks_different() || pair.so_far().lead() > promising_lead ||
            (is_part_of_it && pair.varied->tries < (found->cause == Cause::second_run ? 1 : 4)));
  });
}

bool Experiment::has_telling_order() const {
  if (alone_ == nullptr || (alone_->failure && alone_->pass)) return false;
  return differs(suite_) || differs(failing_order_) || differs(shuffled_);
}

bool Experiment::conduct(bool until_telling_order) {
  bool in_time = true;
  const auto plan = [&] {
    for (auto& pair : pairs_) look(pair);
    start_replays();
    if (settled()) in_time = true;
    if (settled() || !in_time || (until_telling_order && has_telling_order())) return std::vector<Arm*>{};
    auto arms = follow_up();
    return arms.empty() ? whole_round() : arms;
  };
  for (auto arms = plan(); !arms.empty(); arms = plan()) {
    for (Arm* arm : arms) {
      in_time = trials_.within(experiment_share);
      if (!in_time) break;
      // A folder is reused only from its second run on.
      if (arm->tries == 0 && arm->condition.folder == Condition::Folder::reused) trials_.run(arm->condition);
      arm->add(trials_.sample(arm->condition));
    }
  }
  return in_time;
}

std::vector<Contrast> Experiment::contrasts() const {
  std::vector<Contrast> all;
  for (const auto& pair : pairs_) {
    if (points_away(pair.so_far())) continue;
    if (pair.cause != Cause::second_run || pair.supported || !pair.control->failure)
      all.push_back(pair.so_far());
  }
  return all;
}

double Experiment::threshold() const { return false_cause_rate / static_cast<double>(pairs_.size()); }

bool Experiment::ever_passed() const {
  return std::ranges::any_of(arms_, [](const Arm& arm) { return arm.pass.has_value(); });
}

const Arm* Experiment::failing_arm(const Contrast* contrast) const {
  if (contrast == nullptr && usual_->failure) return usual_;
  for (const auto& arm : arms_) {
    if (arm.failure && (contrast == nullptr || arm.count.arm == contrast->worse().arm)) return &arm;
  }
  return nullptr;
}

}  // namespace holdfast::checks::flake::why
