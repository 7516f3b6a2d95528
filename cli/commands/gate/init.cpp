#include <algorithm>

#include <fmt/format.h>

#include "cli/command.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/host.hpp"
#include "engine/init/initial_config.hpp"
#include "engine/process/console.hpp"
#include "engine/report/terminal/terminal_parts.hpp"
#include "engine/store/files.hpp"
#include "engine/testing/run/test_command.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::cli {
namespace {

std::string what_was_written(const gate::InitialConfig& initial) {
  if (initial.tests.empty() && initial.benchmarks.empty())
    return "Wrote holdfast.yml, but found no tests of CMake, Cargo, Go, Python, Node, Maven, Ruby, Meson or "
           "Make that can run here.\n";
  std::vector<std::vector<std::string>> rows;
  for (const auto* checks : {&initial.tests, &initial.benchmarks}) {
    for (const auto& check : *checks)
      rows.push_back(
          {check.check, check.tool, shorten(writers::terminal_line(check.command), 100), check.measured});
  }
  return fmt::format(
      "Wrote holdfast.yml, with these checks:\n{}{}{}", writers::align_columns(rows, "  "),
      initial.tests.empty()
          ? ""
          : "It also has a deep hunt for flaky tests, which runs only in a scheduled pipeline.\n",
      initial.benchmarks.empty()
          ? "No known benchmark harness was found, so `speed` is an example to fill in.\n"
          : "");
}

/// HEAD is the one base that every repository with a commit has, whatever its branches are called.
std::string first_step(const gate::InitialConfig& initial) {
  if (initial.has_failed)
    return "Next: correct the command that failed in holdfast.yml, then run: holdfast check\n";
  const auto repository = git::Repository::discover(std::filesystem::current_path());
  if (repository && repository->resolve("HEAD~1") && (!initial.tests.empty() || !initial.benchmarks.empty()))
    return "`holdfast check --base HEAD` judges your edits, and `holdfast trial` your last ten "
           "commits.\nNext: holdfast trial\n";
  if (initial.benchmarks.empty())
    return initial.tests.empty() ? "Next: put your test command in it, then run: holdfast check\n"
                                 : "Next: holdfast check\n";
  const bool in_git = std::filesystem::exists(gate::top_of(std::filesystem::current_path()) / ".git");
  return fmt::format(
      "`--base HEAD` compares your edits with the last commit. In CI, the base is found without it.\n"
      "Next: {}holdfast check {} --base HEAD\n",
      in_git ? "" : "commit the project to git, then run: ", initial.benchmarks.front().check);
}

/// A tool's last line seldom says what went wrong.
std::string cause_in(std::string_view log) {
  static const Regex telling(
      R"((?im)^.*(?:not found|no such|no matching|no module|cannot|can't|could not|\b404\b).*$)");
  const auto line = telling.find(log);
  return shorten(trim(line.empty() ? last_lines(trim(log), 1) : line[0]), 300);
}

/// In a fresh checkout where there is one to be had, since the base will be one too, and `setup` then changes
/// nothing of the user's.
gate::SuiteTrial try_suite(const checks::CheckConfig& common) {
  print_error(fmt::format(
      "Trying: {}\n",
      writers::terminal_line(shell_join(common.run) + (common.cwd.empty() ? "" : ", in " + common.cwd) +
                             (common.setup.empty() ? "" : ", after its set-up"))));
  checks::Progress silent;
  gate::Host host(std::filesystem::current_path(), silent, {});
  checks::Context& context = host.context();
  const auto& git = context.origin.git;
  const Seconds start = context.runner.now();
  const auto fresh_checkout = [&]() -> Result<checks::Tree> {
    const std::string edits = git->dirty == false ? "" : host.sides().repository()->uncommitted_patch({});
    const auto sides = host.sides().pair(context.tree, {.commit = *git->commit, .patch = edits}, common);
    if (!sides) return Failure{sides.error()};
    return (*sides)->tree(checks::Role::base);
  };
  // Installing again would replace the packages that are here, with whatever the user did to them.
  checks::CheckConfig in_place = common;
  if (std::filesystem::exists(context.tree.root / common.setup_cwd.value_or(common.cwd) / "node_modules"))
    in_place.setup.clear();
  const auto tree = git && git->commit ? fresh_checkout() : host.sides().head(in_place);
  gate::SuiteTrial trial{.setup = context.runner.now() - start};
  if (tree) {
    const checks::flake::Spec spec{.common = common};
    const checks::flake::TestCommand command(spec, context.runner, *tree);
    const checks::flake::RunOptions options{.condition = {.shuffled = false}, .keep_going = true};
    auto run = command.run(options);
    // A target that only builds the tests passes once, and then has nothing to do.
    if (common.run.front() == "make" && run.outcome.succeeded() && !run.report) run = command.run(options);
    trial.run = run.outcome.wall;
    for (const auto& test : run.report ? run.report->cases : std::vector<testreports::Case>{}) {
      trial.passed += test.failed == 0 && test.passed > 0 ? 1 : 0;
      trial.failed += test.failed > 0 ? 1 : 0;
    }
    trial.is_idle = !run.problems.empty() && run.outcome.succeeded() && !run.report;
    if (!run.problems.empty() && run.outcome.succeeded()) trial.problem = run.problems.front().message;
    if (trial.passed == 0 && !run.outcome.succeeded())
      trial.problem = fmt::format("{}: {}", run.outcome.describe(), cause_in(run.log));
  } else {
    trial.problem = fmt::format("its setup failed: {}", cause_in(tree.error()));
  }
  if (process::interrupt_signal() != 0)
    throw Error(
        "interrupted, and nothing was written. --no-run writes holdfast.yml without running the tests");
  return trial;
}

bool is_taken(const std::filesystem::path& path) { return exists(symlink_status(path)); }

/// Returns what to tell the user.
std::string write_job(const Arguments& arguments) {
  const auto system = arguments.text("ci");
  if (!system && arguments.has("source")) throw Error("--source goes with --ci");
  if (!system) return "";
  if (const auto known = gate::ci_systems(); std::ranges::count(known, *system) == 0)
    throw Error(fmt::format("--ci must be {}, and not '{}'", join(known, " or "), *system));
  const auto here = std::filesystem::current_path(), top = gate::top_of(here);
  const auto job = gate::initial_job_for(*system, arguments.text("source").value_or(""), top,
                                         here.lexically_relative(top));
  if (is_taken(top / job.path)) throw Error(job.path + " is already here, and was left as it is");
  store::write_file(top / job.path, job.yaml);
  return fmt::format("Wrote {}.\n{}", job.path, job.next);
}

int run_init(const Arguments& arguments) {
  print(write_job(arguments));
  for (const char* name : {"holdfast.yml", "holdfast.yaml"}) {
    if (!is_taken(name)) continue;
    if (!arguments.has("ci"))
      throw Error(
          fmt::format("{} is already here, and was left as it is. `holdfast validate` checks it", name));
    print("Next: commit it, and make the job a required check\n");
    return 0;
  }
  const gate::InitialConfig initial =
      gate::initial_config_for(gate::files_on_disk(".", store::Search::plain_folders),
                               arguments.has("no-run") ? gate::TrySuite() : try_suite);
  store::write_file("holdfast.yml", initial.yaml);
  std::string notes;
  for (const auto& note : initial.notes) notes += fmt::format("note: {}\n", writers::terminal_line(note));
  print(what_was_written(initial) + notes + first_step(initial));
  return 0;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "write a holdfast.yml for the project in this folder",
          .examples = {"holdfast init", "holdfast init --ci github --source OWNER/holdfast@v1"},
          .options = {{"no-run", "", "do not build and run the tests to size their time limits"},
                      {"ci", "SYSTEM", "write a job for github or gitlab too"},
                      {"source", "REPO@REF", "where that job gets holdfast from"}},
          .run = run_init};
}

}  // namespace holdfast::cli
