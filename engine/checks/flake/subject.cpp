#include <holdfast/checks/flake/subject.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/flake/rules.hpp>
#include <holdfast/checks/run_reports.hpp>
#include <holdfast/process/secrets.hpp>
#include <holdfast/process/system.hpp>
#include <holdfast/store/files.hpp>
#include <holdfast/testreports/messages.hpp>

namespace holdfast::checks::flake {
namespace {

Problem problem_of(const testreports::Defect& defect) {
  using testreports::Flaw;
  const bool idle = defect.flaw == Flaw::no_cases || defect.flaw == Flaw::cached;
  const auto& rule = idle                              ? rules::nothing_ran
                     : defect.flaw == Flaw::incomplete ? rules::incomplete_run
                                                       : rules::bad_report;
  return {std::string(rule.id), defect.message};
}

/// A report may hold a secret in an escaped form, which shows only once it has been read.
void mask_cases(testreports::Report& report, const std::vector<std::string>& secrets) {
  if (secrets.empty()) return;
  for (auto& test : report.cases) {
    for (auto* text : {&test.id, &test.message, &test.detail}) *text = process::mask_secrets(*text, secrets);
  }
}

std::vector<testreports::Report> read_reports(const std::vector<ReportFile>& files, std::string_view out) {
  std::vector<testreports::Report> parts;
  for (const auto& file : files) {
    auto& part = parts.emplace_back(testreports::read_file(file.text));
    if (files.size() == 1) continue;
    for (auto& defect : part.defects) defect.message += " (" + file.name + ")";
  }
  if (!parts.empty()) return parts;
  if (auto printed = testreports::read_output(out)) parts.push_back(std::move(*printed));
  return parts;
}

}  // namespace

bool crashed(const process::Outcome& outcome) {
  // A shell reports its child's death as 128 plus the signal, and timeout(1) gives 124.
  return outcome.ending != process::Ending::exited || outcome.code == 124 ||
         (outcome.code > 128 && outcome.code < 160);
}

bool status_is_accounted_for(const Run& run) {
  if (run.outcome.succeeded()) return true;
  if (!run.report || crashed(run.outcome)) return false;
  if (run.failure_code && run.outcome.code != *run.failure_code && run.report->stray_failures.empty())
    return false;
  // A test that passed on its retry did not make the runner fail.
  const auto failed = [](const testreports::Case& test) {
    return test.failed > 0 && (test.passed == 0 || test.repeatable);
  };
  return !run.report->stray_failures.empty() ||
         std::any_of(run.report->cases.begin(), run.report->cases.end(), failed);
}

std::vector<Symptom> symptoms(const Run& run) {
  std::vector<Symptom> found;
  if (run.report) {
    for (const auto& test : run.report->cases) {
      if (test.failed > 0) found.push_back({test.id, test.message, testreports::signature(test.message)});
    }
    for (const auto& stray : run.report->stray_failures)
      found.push_back({"", stray, testreports::signature(stray)});
  }
  if (!status_is_accounted_for(run)) found.push_back({"", run.outcome.describe(), run.outcome.describe()});
  return found;
}

void attach_report(Run& run, std::vector<testreports::Report> parts, const Spec& spec) {
  run.report = testreports::combine(std::move(parts));
  for (const auto& defect : run.report->defects) run.problems.push_back(problem_of(defect));
  if (!run.problems.empty() || !run.report->stray_failures.empty()) return;
  const auto& cases = run.report->cases;
  const auto ran = std::count_if(cases.begin(), cases.end(),
                                 [](const auto& test) { return test.passed + test.failed > 0; });
  if (ran == 0) {
    run.problems.push_back({std::string(rules::nothing_ran.id), "every test was skipped, so nothing ran"});
  } else if (ran < spec.min_tests) {
    run.problems.push_back(
        {std::string(rules::too_few_tests.id),
         fmt::format("only {} ran, and {} is {}", plural(static_cast<std::size_t>(ran), "test"),
                     spec.common.configured ? "min_tests" : "--min-tests", spec.min_tests)});
  }
}

Subject::Subject(const Spec& spec, process::Runner& runner, Tree tree, std::filesystem::path helpers)
    : spec_(spec),
      runner_(runner),
      tree_(std::move(tree)),
      helpers_(std::move(helpers)),
      command_text_(join(spec.common.run, " ")),
      preset_(preset_for(spec, cwd())) {
  for (const auto& [name, value] : spec.common.env) command_text_ += " " + value;
  if (preset_) options_given_ = options_given(spec.common, *preset_);
  if (!preset_ || preset_->helper.file.empty()) return;
  if (helpers_.empty()) helpers_ = process::scratch_folder() / "helpers";
  store::write_file(helpers_ / preset_->helper.file, preset_->helper.source);
  store::write_file(helpers_ / ".gitignore", "*\n");
}

bool Subject::applies(const Addition& addition) const {
  // A long flag stands for its family too: --test-reporter for --test-reporter-destination.
  const auto spells = [](std::string_view word, std::string_view flag) {
    return flag.starts_with("--") ? word.starts_with(flag) : word.substr(0, word.find_first_of("=:")) == flag;
  };
  return !addition.words.empty() &&
         std::ranges::find_first_of(options_given_, addition.unless, spells) == options_given_.end();
}

bool Subject::asks_for_report() const {
  return preset_ && applies(preset_->report) &&
         (spec_.runner_template || (spec_.report.empty() && !contains(command_text_, "HOLDFAST_REPORT")));
}

bool Subject::expects_report() const {
  return asks_for_report() || (preset_ && !spec_.runner.empty()) || spec_.min_tests > 0 ||
         contains(command_text_, "HOLDFAST_REPORT");
}

Words Subject::additions(const Trial& trial, const std::filesystem::path& report) const {
  Words words;
  const auto add = [&](const Addition& addition, bool wanted) {
    if (!wanted || !applies(addition)) return;
    for (const auto& word : addition.words) {
      const std::string seeded = replace_all(word, "$HOLDFAST_SEED", std::to_string(trial.seed));
      words.push_back(replace_all(replace_all(seeded, "$HOLDFAST_HELPERS", helpers_.native()),
                                  "$HOLDFAST_REPORT", report.native()));
    }
  };
  const bool shuffle = can_shuffle() && trial.shuffle.value_or(shuffles());
  add(preset_->always, true);
  add(preset_->report, !report.empty() && asks_for_report());
  add(shuffle ? preset_->shuffle : preset_->own_order, true);
  add(preset_->seed, trial.seed_everything || (shuffle && preset_->shuffle_takes_seed));
  return words;
}

Common Subject::select(const Trial& trial, Words& words) const {
  Common common = spec_.common;
  if (trial.only.empty() || !can_select()) return common;
  Words selection = preset_->select(trial.only);
  auto simple = simple_command(common.run);
  if (preset_->narrow && preset_->is_direct && simple && !script_index(simple->words)) {
    const Words before = simple->words;
    preset_->narrow(simple->words, selection);
    if (simple->words != before) {
      common.run = simple->words;
      for (const auto& [name, value] : simple->env) common.env[name] = value;
    }
  }
  words.insert(words.end(), selection.begin(), selection.end());
  return common;
}

void Subject::offer_pytest_plugin(process::Command& command) const {
  const auto own = command.env.find("PYTHONPATH");
  const auto rest =
      own != command.env.end() ? own->second : process::environment_value("PYTHONPATH").value_or("");
  command.env["PYTHONPATH"] = helpers_.string() + (rest.empty() ? "" : ":" + rest);
  const std::string folder = script_index(command.argv) ? shell_quote(helpers_.string()) : helpers_.string();
  // A command that sets the variable itself would hide the plugin again.
  const std::string widened = "PYTHONPATH=" + folder + ":";
  for (auto& word : command.argv) word = replace_all(word, "PYTHONPATH=", widened);
}

process::Command Subject::command(const Trial& trial, const std::filesystem::path& report) const {
  Words words = preset_ ? additions(trial, report) : Words{};
  auto command = command_for(select(trial, words), tree_, RunVariables{trial.number, trial.seed, report});
  if (trial.seed_everything) command.env.try_emplace("PYTHONHASHSEED", std::to_string(trial.seed));
  if (!preset_) return command;
  if (std::any_of(words.begin(), words.end(),
                  [](const auto& word) { return word.starts_with("--holdfast-"); })) {
    words.insert(words.begin(), {"-p", std::filesystem::path(preset_->helper.file).stem().string()});
    offer_pytest_plugin(command);
  }
  command.argv = with_words(std::move(command.argv), words, *preset_);
  return command;
}

Run Subject::run(const Trial& trial) const {
  const RunReports reports(tree_.root, spec_.report);
  auto started = command(trial, reports.fresh_path());
  std::optional<store::TemporaryFolder> tmpdir;
  if (trial.own_tmpdir) started.env["TMPDIR"] = tmpdir.emplace(process::scratch_folder()).path().string();
  if (trial.adjust) trial.adjust(started);
  auto captured = process::capture(runner_, started);
  // holdfast ended this run, so its status says nothing about the tests.
  if (captured.outcome.ending == process::Ending::flooded) {
    throw Error(fmt::format("a run {}: send its log to a file", captured.outcome.describe()));
  }

  Run run{.number = trial.number, .seed = trial.seed, .outcome = std::move(captured.outcome)};
  const bool exited = run.outcome.ending == process::Ending::exited;
  const auto files = reports.read(started.secrets);
  if (files) run.stale_reports = reports.stale();
  if (preset_) run.failure_code = preset_->failure_code;
  const std::string_view printed = captured.out;
  if (!files) {
    run.problems.push_back({std::string(rules::no_report.id), files.error()});
  } else if (auto parts = read_reports(*files, printed); !parts.empty()) {
    attach_report(run, std::move(parts), spec_);
    if (!run.outcome.succeeded()) testreports::mark_ctest_crashes(*run.report, printed);
    mask_cases(*run.report, started.secrets);
    // A report that was converted from Go's output no longer shows that its results were replayed.
    const auto idle = contains(printed, "(cached)") ? testreports::idle_run(printed, "") : std::nullopt;
    if (idle && idle->flaw == testreports::Flaw::cached) run.problems.push_back(problem_of(*idle));
  } else if (const auto idle = testreports::idle_run(printed, captured.err);
             idle && run.outcome.succeeded()) {
    run.problems.push_back(problem_of(*idle));
  } else if (expects_report()) {
    run.problems.push_back(
        {std::string(rules::no_report.id), "no report was written to $HOLDFAST_REPORT or printed"});
  }
  if (!trial.only.empty())
    std::erase_if(run.problems, [](const auto& each) { return each.rule == rules::too_few_tests.id; });
  // A crash explains whatever is wrong with its report.
  if (crashed(run.outcome)) run.problems.clear();
  run.could_not_start = run.outcome.ending == process::Ending::not_started ||
                        (exited && script_index(spec_.common.run) && !run.report &&
                         (run.outcome.code == 126 || run.outcome.code == 127));
  run.log = std::move(captured.out.append(captured.err));
  return run;
}

}  // namespace holdfast::checks::flake
