#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/testing/edits/edits.hpp"
#include "engine/testing/prove/prove.hpp"
#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {
namespace {

constexpr int runs_of_each = 3;

class FixProof {
 public:
  FixProof(const Spec& spec, Context& context, const Claim& claim)
      : spec_(spec), context_(context), claim_(claim), head_(spec_, context.runner, context.tree) {}

  Proof run(const Words& overlay) {
    const Run first = start(head_, {});
    if (first.cases().empty())
      return {.sentence = "the command reported no tests",
              .detail = log_excerpt(first.log, 10),
              .next = "name its runner with --runner"};
    // A bug may be a loop without end.
    if (!spec_.common.timeout) spec_.common.timeout = Seconds(30) + 10 * first.outcome.wall;
    if (auto obstacle = choose(first)) return *obstacle;
    if (auto failure = failure_on_head(first)) return *failure;

    const auto sides = context_.two_sides(spec_.common, overlay);
    if (!sides) return cannot_run_on_base(sides.error());
    const TestCommand base(spec_, context_.runner, (*sides)->tree(Role::base));
    Run there;
    (*sides)->watch(Role::base, [&] { there = start(base, is_searching_ ? Tests{} : tests_); });
    if (const auto overlap = (*sides)->overlap(); overlap && overlap->rule == &side_rules::same_file)
      return {.sentence = overlap->cause, .next = overlap->cure};
    if (auto obstacle = keep_failing(there)) return *obstacle;

    for (int run = 1; run < runs_of_each; ++run) {
      const Run again = start(base, tests_);
      if (!std::ranges::all_of(tests_,
                               [&](const TestName& test) { return failure_of(again, test).has_value(); }))
        return {.sentence = subject() + " does not fail every time on the base's code",
                .next = "for a flake, use `holdfast prove stable`"};
      if (auto failure = failure_on_head(start(head_, tests_))) return *failure;
    }
    // The base is a checkout, which lacks what only the user's tree has.
    const TestCommand copy(spec_, context_.runner, *context_.sides.own_copy(context_.tree, spec_.common));
    if (const auto failure = failure_on_head(start(copy, tests_)))
      return {.sentence = subject() + " fails in a fresh checkout of head too",
              .detail = failure->detail,
              .next = "commit all that it needs, or make that in `setup`"};
    return {&claim_rules::shown,
            fmt::format("{0} {1} {2} of {2} times on the base's code, and {3} {2} of {2} with the change",
                        subject(), tests_.size() == 1 ? "fails" : "fail", runs_of_each,
                        tests_.size() == 1 ? "passes" : "pass"),
            quote_};
  }

  std::string subject() const { return join_some(ids_of(tests_), 3); }
  int runs() const { return runs_; }
  const Words& passing_anyway() const { return passing_; }

 private:
  /// A selection that misses a test gives way to the whole suite.
  Run start(const TestCommand& command, const Tests& only) {
    context_.progress.advance(++runs_);
    Run run = command.run({.number = runs_,
                           .seed = seed_of_run(context_.seed, runs_),
                           .condition = {.only = command.can_select() ? only : Tests{}, .shuffled = false},
                           .keep_going = true});
    const auto is_missing = [&](const TestName& test) { return result_of(run, test.id) == nullptr; };
    const bool has_missed =
        command.can_select() && run.outcome.succeeded() && std::ranges::any_of(only, is_missing);
    return has_missed ? start(command, {}) : run;
  }

  std::optional<Proof> choose(const Run& first) {
    Observations seen;
    Tally(seen).add(first);
    const SourceSyntax syntax = head_.adapter() ? head_.adapter()->syntax : SourceSyntax{};
    const auto traced = Edits(*changed_sources(syntax, context_), syntax).trace(seen.tests);
    std::set<std::string> unmatched(claim_.subjects.begin(), claim_.subjects.end());
    for (const auto& test : seen.tests) {
      const auto names_it = [&](const std::string& name) {
        const bool fits = glob_match(name, test.name.id) ||
                          (test.name.id + "[").starts_with(as_dotted_id(name) + "[") ||
                          spellings_of(test.name).contains(name);
        if (fits && test.runs() > 0) unmatched.erase(name);
        return fits;
      };
      const bool is_chosen = claim_.subjects.empty() ? is_repeated(traced.of(test.name.id).edit)
                                                     : std::ranges::count_if(claim_.subjects, names_it) > 0;
      if (is_chosen && test.runs() > 0) tests_.push_back(test.name);
    }
    if (!unmatched.empty())
      return Proof{.sentence = *unmatched.begin() + " is skipped or missing on head, and so shows nothing"};
    if (!tests_.empty()) return std::nullopt;
    // The edit may be of a table or a fixture, so any test may be the one.
    is_searching_ = true;
    for (const auto& test : seen.tests) {
      if (test.passed > 0 && test.failed == 0) tests_.push_back(test.name);
    }
    return tests_.empty() ? std::optional(no_test()) : std::nullopt;
  }

  static Proof no_test() {
    return {.sentence = "no test that runs is new, or fails on the base's code",
            .next = "add a test, or name the one that it fixes"};
  }

  std::optional<Proof> failure_on_head(const Run& run) const {
    for (const auto& test : tests_) {
      const auto* result = result_of(run, test.id);
      if (result == nullptr)
        return Proof{.sentence = test.id + " did not run on head", .detail = log_excerpt(run.log, 10)};
      if (result->failed > 0)
        return Proof{&claim_rules::refuted, test.id + " fails with the change too", result->message,
                     "fix it"};
    }
    return std::nullopt;
  }

  /// A crash leaves no report. Among the chosen few, it is theirs.
  std::optional<std::string> failure_of(const Run& run, const TestName& test) const {
    const auto* result = result_of(run, test.id);
    if (result != nullptr) return result->passed == 0 ? std::optional(result->message) : std::nullopt;
    return !is_searching_ && head_.can_select() && run.outcome.crashed()
               ? std::optional(run.outcome.describe())
               : std::nullopt;
  }

  /// Whether it only says that the base lacks a name which the change brings.
  bool misses_new_name(const std::string& message) const {
    static const Regex missing(
        R"((?i)(?:no attribute|import name|no module named|export named|keyword argument|undefined (?:method|local)[\w ]*|cannot find module) ['"`](?:\S*[./])?(\w+)|)"
        R"((\w+)[)']* is not (?:a function|a constructor|defined))");
    const auto match = missing.find(message);
    if (match.empty()) return false;
    const Regex name(fmt::format(R"(\b{}{}\b)", match[1], match[2]));
    const auto files = *context_.changes([](const std::string&) { return true; });
    return std::ranges::any_of(files, [&](const ChangedFile& file) {
      return !name.found_in(file.before) &&
             name.found_in(file.after + " " + (file.before.empty() ? file.path : ""));
    });
  }

  Proof cannot_run_on_base(std::string_view log) const {
    return {.sentence = subject() + " cannot be built or imported on the base's code, which proves nothing",
            .detail = log_excerpt(log, 10),
            .next = "test through names that the base has too; --overlay gives it more of head's files"};
  }

  /// A change may also add tests that passed before. Of those that are named, each must fail.
  std::optional<Proof> keep_failing(const Run& run) {
    Tests failing;
    std::string unusable;
    for (const auto& test : tests_) {
      const auto failure = failure_of(run, test);
      const auto* result = result_of(run, test.id);
      if (failure && !misses_new_name(*failure)) {
        if (result != nullptr && result->through_subtests && tests_.size() > 1) continue;
        if (failing.size() < 3) quote_ += fmt::format("{}: {}\n", test.id, *failure);
        failing.push_back(test);
      } else if (failure || result == nullptr) {
        unusable = failure.value_or(run.log);
      } else {
        passing_.push_back(test.id);
      }
    }
    // Of namesakes, one is enough.
    const auto is_named = [&](const std::string& id) {
      return std::ranges::count(claim_.subjects, id) > 0 &&
             std::ranges::none_of(failing,
                                  [&](const TestName& test) { return test.id.starts_with(id + " #"); });
    };
    if (std::exchange(is_searching_, false)) {
      passing_.clear();
      tests_ = failing;
      if (failing.empty()) return no_test();
    }
    if (failing.empty() && !unusable.empty()) return cannot_run_on_base(unusable);
    if (failing.empty() || std::ranges::any_of(passing_, is_named))
      return Proof{&claim_rules::refuted,
                   join_some(std::exchange(passing_, {}), 3) + " passes on the base's code too", "",
                   "make it fail without the fix"};
    tests_ = std::move(failing);
    return std::nullopt;
  }

  Spec spec_;
  Context& context_;
  const Claim& claim_;
  TestCommand head_;
  Tests tests_;
  Words passing_;
  std::string quote_;
  bool is_searching_ = false;  ///< no test was named or traced to the change, so `tests_` is all
  int runs_ = 0;
};

}  // namespace

report::CheckResult prove_fix(const Spec& spec, std::string_view kind, Context& context, const Claim& claim) {
  const Apparatus apparatus = apparatus_of(context, spec.common);
  context.progress.begin("running the change's tests on both sides", 0);
  FixProof fix(spec, context, claim);
  const Proof proof = fix.run(joined({apparatus.tests, apparatus.settings, claim.overlay}));
  report::CheckResult result = blank_result(spec.common, kind);
  result.runs = fix.runs();
  result.seed = context.seed;
  if (!fix.passing_anyway().empty())
    result.facts.push_back({"pass on the base too", join_some(fix.passing_anyway(), 5)});
  conclude(result, claim, fix.subject(), proof, apparatus);
  return result;
}

}  // namespace holdfast::checks::flake
