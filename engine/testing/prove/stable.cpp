#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/launchers.hpp"
#include "engine/stats/rates.hpp"
#include "engine/testing/prove/prove.hpp"
#include "engine/testing/why/trials.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr double false_claim_rate = 0.01;
/// A flake that so many plain runs show three times needs no search for its cause.
constexpr int plain_runs = 12;
constexpr int failures_that_refute = 5;

/// The file to which the change adds a runner's own retries; empty if there is none.
std::string file_with_new_retries(const Context& context) {
  const auto files =
      *context.changes([](const std::string& path) { return !ends_with_any(path, ".md", ".rst"); });
  const auto found = std::ranges::find_if(files, [](const ChangedFile& file) {
    return count_retry_settings(file.after) > count_retry_settings(file.before);
  });
  return found == files.end() ? "" : found->path;
}

class StableProof {
 public:
  StableProof(const Spec& spec, const Context& context, const TwoSides& sides, const Claim& claim)
      : spec_(spec),
        question_{claim.subjects.at(0), claim.budget.value_or(Seconds(300)),
                  why::variables_of_this_machine(context.runner)},
        on_head_(context),
        on_base_(context),
        budget_(context.runner, question_.budget) {
    // Head is a checkout too, so that only the change tells the sides apart.
    on_head_.tree = *context.sides.own_copy(context.tree, spec.common);
    on_base_.tree = sides.tree(Role::base);
    question_.here = on_base_.tree.root;
    budget_.restart(question_.budget);
  }

  Proof run(TwoSides& sides) {
    why::Trials head(spec_, on_head_, question_), base(spec_, on_base_, question_);
    sides.watch(Role::base,
                [&] { base.aim_at(why::choose_target(base, spec_, question_).value_or(TestTally{}).name); });
    if (const auto overlap = sides.overlap(); overlap && overlap->rule == &side_rules::same_file)
      return {.sentence = overlap->cause, .next = overlap->cure};
    test_ = base.cases.empty() ? base.target()->id : function_of(base.target()->id);
    Proof proof = find_condition(base)
                      ? compare(head, base)
                      : Proof{.sentence = fmt::format(
                                  "{} was not shown to be flaky on the base, where it failed {} of {}", test_,
                                  plain_.failed, plural(plain_.runs, "plain run")),
                              .next = plain_.failed > 0 && plain_.failed == plain_.runs
                                          ? "for a test that always fails, use `holdfast prove fix`"
                                          : "raise --budget, half of which goes on the search"};
    runs_ += head.runs() + base.runs();
    return proof;
  }

  const std::string& test() const { return test_; }
  int runs() const { return runs_; }

 private:
  /// These runs choose the condition, so they count for nothing.
  bool find_condition(why::Trials& base) {
    // Cases may disturb each other, as by sharing a file, so they first run together. A selection would
    // take their workers away.
    if (base.command().can_select() && (base.cases.empty() || !base.command().can_run_serially()))
      condition_.only = base.cases.empty() ? Tests{*base.target()} : base.cases;
    for (int made = 0; made < plain_runs && base.within(1); ++made) {
      plain_.add(base.sample(condition_).failed);
      if (plain_.failed >= 3 && (plain_.failed < plain_.runs || !base.cases.empty())) return true;
    }
    base.cases.clear();
    test_ = base.target()->id;
    why::Question search = question_;
    search.test = test_;
    search.budget = budget_.left() / 2;
    const why::Evidence evidence = why::collect(spec_, on_base_, search);
    runs_ += evidence.runs;
    if (!evidence.condition || !evidence.ever_passed) return false;
    condition_ = *evidence.condition;
    // Any edit may move a seed's numbers, so only an order is replayed.
    if (condition_.shuffled != true) condition_.seed.reset();
    const why::Contrast* cause = why::answer(evidence);
    setting_ = cause != nullptr && cause->cause != why::Cause::seed
                   ? fmt::format(" ({})", cause->worse().label)
                   : " (as `why` runs it)";
    return true;
  }

  Proof compare(why::Trials& head, why::Trials& base) {
    head.aim_at(base.target());
    head.cases = base.cases;
    why::Count after, before;
    const auto is_shown = [&] {
      return stats::more_failures_p_value(before.failures(), after.failures()) < false_claim_rate;
    };
    while (!is_shown() && (after.failed < failures_that_refute || 2 * after.failed < before.failed) &&
           budget_.allows() && !base.interrupted() && !head.interrupted()) {
      const why::Sample ours = head.sample(condition_);
      if (!ours.failed)
        return {.sentence = test_ + " is skipped or missing on head, and so shows nothing",
                .next = "have it run under the same name, and fix the cause"};
      after.add(ours.failed, ours.message);
      const why::Sample theirs = base.sample(condition_);
      before.add(theirs.failed, theirs.message);
    }
    const std::string figures =
        fmt::format("{} of {} with the change, and {} of {} on the base{}", after.failed,
                    plural(after.runs, "run"), before.failed, before.runs, setting_);
    if (is_shown())
      return {&claim_rules::shown,
              fmt::format("{} {}: it failed {}", test_,
                          after.failed == 0 ? "has stopped failing" : "fails less often", figures),
              before.message};
    if (after.failed > 0)
      return {&claim_rules::refuted, fmt::format("{} still fails: {}", test_, figures), after.message,
              spec_.common.configured ? fmt::format("find its cause with `{} {}`",
                                                    holdfast_command(spec_.common, "why"), shell_quote(test_))
                                      : ""};
    return {.sentence = fmt::format("chance is not ruled out: {} failed {}", test_, figures),
            .next = "raise --budget"};
  }

  const Spec& spec_;
  why::Question question_;
  Context on_head_;
  Context on_base_;
  Budget budget_;
  why::Count plain_;
  Condition condition_;
  std::string test_;
  std::string setting_;
  int runs_ = 0;
};

}  // namespace

report::CheckResult prove_stable(const Spec& spec, std::string_view kind, Context& context,
                                 const Claim& claim) {
  report::CheckResult result = blank_result(spec.common, kind);
  result.seed = context.seed;
  std::string test = claim.subjects.at(0);
  const std::string retried = file_with_new_retries(context);
  Proof proof{
      .sentence = fmt::format(
          "the change adds retries or an expected failure to {}, which hides a flake and shows nothing",
          retried),
      .next = "take that out, and fix the cause"};
  const Apparatus apparatus = apparatus_of(context, spec.common);
  if (retried.empty()) {
    const auto sides = *context.two_sides(spec.common, joined({apparatus.settings, claim.overlay}));
    context.progress.begin("running the test on both sides", 0);
    StableProof stable(spec, context, *sides, claim);
    proof = stable.run(*sides);
    std::tie(test, result.runs) = std::pair(stable.test(), stable.runs());
  }
  conclude(result, claim, test, proof, apparatus);
  return result;
}

}  // namespace holdfast::checks::flake
