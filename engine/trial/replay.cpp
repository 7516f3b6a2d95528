#include <algorithm>

#include "engine/base/secrets.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/gate/baseline.hpp"
#include "engine/gate/execute.hpp"
#include "engine/gate/rules.hpp"
#include "engine/report/json.hpp"
#include "engine/report/rules.hpp"
#include "engine/sides/difference.hpp"
#include "engine/trial/trial.hpp"
#include "engine/workspace/cache.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::trial {
namespace {

namespace fs = std::filesystem;

bool is_unable(const report::CheckResult& check) {
  // A suite that cannot be imported here fails outside its tests too.
  const bool failed_before = std::ranges::any_of(
      check.findings, [](const auto& each) { return each.is(report::rules::already_failing); });
  if (failed_before && check.verdict == report::Verdict::broken)
    return std::ranges::count(check.tests, std::optional(report::Blame::change), &report::Test::blame) == 0;
  const auto blames_commit = [&](const report::Finding& finding) {
    return check.verdict == report::Verdict::untrusted ? finding.is(report::rules::not_ruled_out)
                                                       : finding.level == report::Level::error;
  };
  return check.verdict >= report::Verdict::untrusted && std::ranges::none_of(check.findings, blames_commit);
}

/// Today's checks, with the commit's own docs: those quote what was true then.
gate::Project project_at(const gate::Project& project, const git::Repository& repository,
                         const std::string& commit) {
  gate::Files files = gate::files_at_commit(repository, commit, project.prefix);
  files.read = [&project, then = files.read](const std::string& path) {
    return path == project.file_name ? gate::files_on_disk(project.root).read(path) : then(path);
  };
  return gate::load_project(project.root / project.file_name, files, project.named_as);
}

report::CheckResult run_at(const checks::Check& check, const std::string& commit, const std::string& parent,
                           gate::Host& host) {
  const checks::Context& here = host.context();
  const Seconds start = here.runner.now();
  const auto sides = here.sides.pair(here.tree, {commit, check.trial_method().overlay}, check.common());
  report::CheckResult result = checks::blank_result(check.common(), check.kind());
  if (sides) {
    checks::Context there = here;
    there.tree = (*sides)->tree(checks::Role::base);
    there.top = sides::top_of(there.tree);
    there.reference = {parent};
    there.origin.git = GitState{.commit = commit, .dirty = false};
    // An `accept` entry is for the change that brings it, and for no other.
    there.policy.base_has = [](const Place&) { return true; };
    result = gate::execute(check, there, host.sides());
  } else {
    result = checks::untrusted(std::move(result), gate::rules::check_error, sides.error());
  }
  result.duration_ms = 1000 * (here.runner.now() - start).count();
  return result;
}

report::Report replay_commit(const gate::Project& project, const gate::Selection& selection,
                             const std::string& commit, const std::string& parent, gate::Host& host) {
  const git::Repository& repository = *host.sides().repository();
  std::vector<report::CheckResult> results;
  try {
    const gate::Project then = project_at(project, repository, commit);
    const gate::Baseline baseline(then, repository, parent,
                                  sides::Difference{repository, parent, commit}.paths({}));
    for (const gate::Entry* entry : gate::select(then, selection)) {
      const checks::Check& check = *entry->check;
      if (check.common().scheduled && selection.names.empty()) continue;
      const auto reason = baseline.reason_to_skip(*entry);
      results.push_back(reason ? checks::blank_result(check.common(), check.kind())
                               : run_at(check, commit, parent, host));
      if (!reason) continue;
      results.back().skip();
      results.back().summary = *reason;
    }
  } catch (const Error& error) {
    results.push_back(checks::untrusted({.name = project.file_name}, gate::rules::check_error, error.what()));
  }
  host.sides().release(commit);
  report::Report report = host.report("check", std::move(results));
  report.git = GitState{.commit = commit, .branch = report.git->branch, .dirty = false};
  report.base = parent;
  report::mask_secrets(report);
  return report;
}

}  // namespace

Seconds Replay::cost() const {
  Seconds total{};
  for (const auto& check : report.checks) total += Seconds(check.duration_ms / 1000);
  return total;
}

const report::CheckResult* Replay::unable() const {
  const auto found = std::ranges::find_if(report.checks, is_unable);
  return found == report.checks.end() ? nullptr : &*found;
}

const report::CheckResult* Replay::blocking() const {
  const auto found = std::ranges::find_if(
      report.checks, [](const auto& check) { return check.fails_gate() && !is_unable(check); });
  return found == report.checks.end() ? nullptr : &*found;
}

Trial run(const gate::Project& project, const gate::Selection& selection, int last, gate::Host& host,
          const std::function<void(const Replay&)>& each) {
  const git::Repository& repository = *host.sides().repository();
  const std::string key =
      gate::run_digest(project, {.selection = selection}, project.root.native() + std::string(version()));
  Trial trial{.folder =
                  workspace::cache_folder() / "trials" / digest::sha256(project.root.native()).substr(0, 10)};
  const fs::path unfinished = trial.folder / "unfinished";
  if (!fs::exists(unfinished) || store::read_file(unfinished, 1 << 10) != key)
    store::remove_tree(trial.folder);
  store::write_file(unfinished, key);
  fs::permissions(trial.folder, fs::perms::owner_all);

  for (std::string commit = *repository.resolve("HEAD"); std::ssize(trial.replays) < last;) {
    const auto parents = repository.parents(commit);
    if (parents.empty() || !workspace::obtain_commit(repository, parents.front())) break;
    const fs::path file = trial.folder / commit / "report.json";
    auto report = fs::exists(file) ? *report::from_json(store::read_file(file, report::json_size_limit))
                                   : replay_commit(project, selection, commit, parents.front(), host);
    trial.complete = process::interrupt_signal() == 0;
    if (!trial.complete) return trial;
    store::write_file(file, report::to_json(report));
    each(trial.replays.emplace_back(Replay{commit, masked(repository.subject(commit)), std::move(report)}));
    commit = parents.front();
  }
  fs::remove(unfinished);
  if (trial.replays.empty()) throw Error("there is nothing to replay: HEAD has no parent here");
  return trial;
}

}  // namespace holdfast::trial
