#include "engine/bisect/bisection.hpp"

#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/bisect/rules.hpp"
#include "engine/bisect/search.hpp"
#include "engine/bisect/wording.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/cache.hpp"
#include "engine/workspace/overlay.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::bisect {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t journal_limit = std::uint64_t{64} << 20;
constexpr Seconds time_for_culprit{90};

}  // namespace

/// Checkouts are held to the end, since the search comes back to commits and must not build one twice.
class Bisection::RealCommits : public Commits {
 public:
  RealCommits(const Bisection& bisection, checks::Context& context) : self_(bisection), context_(context) {
    show_activity();
  }

  std::vector<std::string> passed_over() const { return {passed_over_.begin(), passed_over_.end()}; }

  std::string prepare(std::size_t commit) override {
    const auto sides = sides_at(commit);
    ++prepared_;
    show_activity();
    self_.sides_.end_check();
    if (sides) return "";
    self_.sides_.release(self_.history_.id(commit));
    return sides.error();
  }

  Trial attempt(std::size_t commit, const Evidence& evidence) override {
    Trial trial;
    try {
      trial = try_commit(commit, evidence);
    } catch (const Error& error) {
      trial.obstacle = error.what();
    }
    if (const auto failure = self_.sides_.end_check().server_failure; !failure.empty())
      trial = {.obstacle = failure};
    for (auto& seen : trial.symptoms) {
      if (self_.request_.any_message && self_.method_.manner_is_message) seen.manner.clear();
    }
    std::erase_if(trial.symptoms, [&](const Symptom& seen) {
      if (is_followed(seen.subject)) return false;
      if (!seen.subject.empty()) passed_over_.insert(seen.subject);
      return true;
    });
    return trial;
  }

  void note(const Evidence& evidence, const Posterior* posterior) override {
    store::write_file(self_.journal_, write_journal(self_.history_, evidence));
    if (posterior == nullptr) return context_.progress.advance(evidence.trials, "looking for the failure");
    const auto best = posterior->likeliest();
    context_.progress.advance(
        evidence.trials,
        fmt::format("{} left; {} at {}",
                    plural(posterior->credible(self_.request_.limits.confidence).size(), "suspect"),
                    short_commit(self_.history_.id(best)), odds(posterior->probabilities()[best])));
  }

  Seconds now() const override { return context_.runner.now(); }
  bool interrupted() const override { return process::interrupt_signal() != 0; }

 private:
  void show_activity() {
    context_.progress.begin(
        fmt::format("{}: bisect, {} checked out", self_.common_.name, plural(prepared_, "commit")), 0);
  }

  bool is_followed(const std::string& subject) const {
    const auto& named = self_.request_.subject;
    return named ? subject == *named || glob_match(*named, subject)
                 : !self_.method_.excuses(subject, context_.today);
  }

  checks::Reference reference_to(std::size_t commit, checks::Reference::Purpose purpose) const {
    checks::Reference reference{
        .commit = self_.history_.id(commit), .overlay = self_.overlay_, .purpose = purpose};
    // A record has its output beside it.
    for (const auto& file : self_.check_.traits().policy_files)
      reference.unwatched.push_back((self_.project_.root / file).lexically_normal().replace_extension());
    return reference;
  }

  Result<std::unique_ptr<checks::TwoSides>> sides_at(std::size_t commit) {
    return context_.sides.pair(context_.tree, reference_to(commit, checks::Reference::Purpose::search),
                               self_.check_.common());
  }

  Trial try_commit(std::size_t commit, const Evidence& evidence) {
    const auto sides = *sides_at(commit);
    checks::Progress silence;
    checks::Context there{.runner = context_.runner,
                          .progress = silence,
                          .sides = context_.sides,
                          .tree = sides->tree(checks::Role::base),
                          .seed = checks::seed_of_run(context_.seed, evidence.trials + 1),
                          .today = context_.today,
                          .top = context_.top,
                          .reference = reference_to(History::good(), checks::Reference::Purpose::comparison),
                          .origin = {context_.origin.git, context_.origin.own_paths},
                          .policy = {.read_file = gate::files_on_disk(self_.project_.root).read}};
    Trial trial;
    const auto attempt = [&] { trial = self_.method_.attempt(there, evidence.trials + 1, evidence.symptom); };
    if (confirmed_.contains(commit)) {
      attempt();
      return trial;
    }
    sides->watch(checks::Role::base, attempt);
    if (const auto overlap = sides->overlap()) return {.obstacle = overlap->cause + "; " + overlap->cure};
    confirmed_.insert(commit);
    return trial;
  }

  const Bisection& self_;
  checks::Context& context_;
  std::set<std::string> passed_over_;
  std::set<std::size_t> confirmed_;  ///< commits that were seen to keep out of the user's tree
  std::size_t prepared_ = 0;
};

Bisection::Bisection(const gate::Project& project, const std::string& name, Request request,
                     sides::ProjectSides& sides)
    : project_(project),
      check_(project.named(name)),
      sides_(sides),
      request_(std::move(request)),
      common_(check_.common()),
      method_(check_.trial_method()),
      history_(read_range(*sides.repository(), request_.good, request_.bad)) {
  common_.setup.clear();
  common_.serve.clear();
  common_.required = true;
  common_.strict = request_.strict;
  overlay_ = method_.overlay;
  overlay_.insert(overlay_.end(), request_.overlay.begin(), request_.overlay.end());
  journal_ = journal_path();
}

/// Named after all that gives a trial its meaning, so that only the same search finds it.
fs::path Bisection::journal_path() const {
  std::vector<std::string> overlay;
  for (const auto& path : overlay_) overlay.push_back(fs::path(project_.prefix) / path);
  std::vector<std::string> identity{std::string(version()),
                                    project_.root,
                                    common_.name,
                                    history_.id(History::good()),
                                    history_.id(history_.bad()),
                                    request_.subject.value_or(""),
                                    request_.any_message ? "any message" : "",
                                    workspace::Overlay(sides_.repository()->root(), overlay).digest()};
  for (const auto& [key, value] : project_.find(common_.name)->values)
    identity.insert(identity.end(), {key, value.value});
  for (const auto& file : check_.traits().policy_files) {
    identity.push_back(gate::files_on_disk(project_.root).read(file).value_or(""));
  }
  return workspace::cache_folder() / "bisect" /
         (digest::sha256(shell_join(identity)).substr(0, 24) + ".json");
}

/// Adds what the check can say of `subject` when it compares the culprit with its first parent. The verdict
/// stays.
void Bisection::explain_culprit(const std::string& subject, const checks::Context& context,
                                report::CheckResult& result) const try {
  const std::string& commit = result.culprit->commit;
  const auto sides = *context.sides.pair(context.tree, {commit, overlay_}, check_.common());
  sides->stop_watching();
  checks::Context there = context;
  there.tree = sides->tree(checks::Role::base);
  there.reference = {sides_.repository()->parents(commit).at(0), overlay_};
  there.top = (there.tree.root / context.top.lexically_relative(context.tree.root)).lexically_normal();
  report::CheckResult explained = check_.traits().explain(there, subject, time_for_culprit);
  if (explained.profiles.empty()) throw Error(explained.summary);
  result.profiles = std::move(explained.profiles);
  result.findings.insert(result.findings.end(), explained.findings.begin(), explained.findings.end());
} catch (const std::exception& error) {
  result.add(rules::unexplained, checks::with_log(error.what()));
}

report::CheckResult Bisection::run(checks::Context& context) const {
  Evidence evidence;
  if (!request_.fresh && fs::exists(journal_)) {
    evidence = read_journal(history_, store::read_file(journal_, journal_limit)).value_or(Evidence{});
  }
  const int resumed = evidence.trials;
  RealCommits commits(*this, context);
  const Ending ending = search(history_, method_.model, request_.limits, commits, evidence);
  if (ending != Ending::interrupted && ending != Ending::out_of_budget) fs::remove(journal_);

  auto result = checks::blank_result(common_, kind());
  result.seed = context.seed;
  describe(result, {.common = common_,
                    .history = history_,
                    .request = request_,
                    .method = method_,
                    .evidence = evidence,
                    .ending = ending,
                    .trials_resumed = resumed,
                    .passed_over = commits.passed_over(),
                    .dirty = context.origin.git && context.origin.git->dirty == true,
                    .title = [&](const std::string& commit) -> std::string {
                      // After an interrupt no program can be started, and some repositories need one.
                      return ending == Ending::interrupted ? "" : sides_.repository()->subject(commit);
                    }});
  if (result.culprit && method_.explains && evidence.symptom->relative)
    explain_culprit(evidence.symptom->subject, context, result);
  return result;
}

}  // namespace holdfast::bisect
