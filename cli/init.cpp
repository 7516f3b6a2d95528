#include <fmt/format.h>

#include "cli/command.hpp"
#include "engine/base/text.hpp"
#include "engine/gate/init/initial_config.hpp"
#include "engine/process/console.hpp"
#include "engine/store/files.hpp"
#include "engine/writers/terminal_parts.hpp"

namespace holdfast::cli {
namespace {

std::string what_was_written(const gate::InitialConfig& initial) {
  if (initial.found.empty() && initial.benchmarks.empty())
    return "Wrote holdfast.yml, but found no CMake, Cargo, Go, Python or Node project, and no `make test`.\n";
  const std::string systems = initial.found.empty() ? "" : " for " + join(initial.found, " and ");
  if (initial.benchmarks.empty())
    return fmt::format(
        "Wrote holdfast.yml{}. No known benchmark harness was found, so `speed` is an example to fill in.\n",
        systems);
  std::vector<std::vector<std::string>> rows;
  for (const auto& bench : initial.benchmarks)
    rows.push_back({bench.check, bench.harness, shorten(writers::terminal_line(bench.command), 100)});
  return fmt::format(
      "Wrote holdfast.yml{}, with these benchmarks:\n{}{}", systems, writers::align_columns(rows, "  "),
      initial.found.empty()
          ? ""
          : "It also has a check that runs the tests 20 times. Delete that if you want only benchmarks.\n");
}

/// HEAD is the one base that every repository with a commit has, whatever its branches are called.
std::string first_step(const gate::InitialConfig& initial) {
  if (initial.benchmarks.empty())
    return initial.found.empty() ? "Next: put your test command in it, then run: holdfast check\n"
                                 : "Next: holdfast check\n";
  const bool in_git = std::filesystem::exists(gate::top_of(std::filesystem::current_path()) / ".git");
  return fmt::format(
      "`--base HEAD` compares your edits with the last commit. In CI, the base is found without it.\n"
      "Next: {}holdfast check {} --base HEAD\n",
      in_git ? "" : "commit the project to git, then run: ", initial.benchmarks.front().check);
}

int run_init(const Arguments& /*arguments*/) {
  for (const char* name : {"holdfast.yml", "holdfast.yaml"}) {
    if (std::filesystem::exists(std::filesystem::symlink_status(name))) {
      throw Error(
          fmt::format("{} is already here, and was left as it is. `holdfast validate` checks it", name));
    }
  }
  const gate::InitialConfig initial =
      gate::initial_config_for(gate::files_on_disk(".", store::Search::plain_folders));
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
          .examples = {"holdfast init"},
          .run = run_init};
}

}  // namespace holdfast::cli
