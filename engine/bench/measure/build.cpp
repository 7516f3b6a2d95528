#include "engine/bench/measure/build.hpp"

#include <atomic>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/process/system.hpp"
#include "engine/store/programs.hpp"

namespace holdfast::checks::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view linker_wrapper =
#include <quoted/holdfast_linker.sh.inc>
    ;

/// Each layout moves the code 16 bytes further within a cache line, and to another part of its page. GNU ld
/// puts this section before all other code, and the other linkers keep the order of their inputs.
std::string padding_source(int layout) {
  return fmt::format(
      ".section .text.unlikely,\"ax\",%progbits\n.balign 16\n.globl "
      "holdfast_padding\nholdfast_padding:\n.skip {}\n"
      ".section .note.GNU-stack,\"\",%progbits\n",
      layout * (7 * 64 + 16));
}

std::string variable_of(const process::Command& command, const std::string& name) {
  return command.env.contains(name) ? command.env.at(name) : process::environment_value(name).value_or("");
}

}  // namespace

TreeBuild::TreeBuild(const Sampler& sampler, Context& context)
    : sampler_(sampler), context_(context), cwd_(sampler.command({}, {}).cwd) {}

const fs::path& TreeBuild::scratch() {
  if (!scratch_) scratch_.emplace(process::scratch_folder());
  return scratch_->path();
}

std::string TreeBuild::variable(const std::string& name) const {
  return variable_of(sampler_.command({}, {}), name);
}

process::Captured TreeBuild::attempt(const Invocation& invocation) {
  const RunReports reports(sampler_.tree().root, "");
  auto command = sampler_.command(invocation, RunVariables{0, context_.seed, reports.fresh_path()});
  // It may be a build, which the limit on one run is not meant for.
  if (command.timeout)
    command.timeout =
        std::max(*command.timeout, sampler_.common().setup_timeout.value_or(std::chrono::hours(1)));
  return process::capture(context_.runner, command);
}

process::Captured TreeBuild::run(const Invocation& invocation) {
  auto captured = attempt(invocation);
  if (captured.outcome.succeeded()) return captured;
  throw Error(fmt::format("{} failed: {}\n{}{}", shorten(shell_join(invocation.argv), 300),
                          captured.outcome.describe(), log_excerpt(captured.out, 4),
                          log_excerpt(captured.err, 8)));
}

void TreeBuild::run_all(const std::vector<Invocation>& invocations) {
  std::atomic<std::size_t> next = 0;
  const std::function<void()> lane = [&] {
    for (std::size_t each = next++; each < invocations.size(); each = next++) run(invocations[each]);
  };
  context_.runner.concurrently(std::vector(std::max<std::size_t>(context_.runner.cpus().size(), 1), lane));
}

/// Moving the executable's code would not move that of the project's shared libraries.
bool TreeBuild::holds_all_its_code(const fs::path& executable) {
  const Words lister = store::library_lister(executable);
  return !lister.empty() && !contains(attempt({.argv = lister}).out, sampler_.tree().root.string() + "/");
}

std::vector<fs::path> TreeBuild::relink(const fs::path& executable,
                                        const std::optional<Invocation>& rebuild) {
  CheckConfig again = rebuild ? sampler_.config_for(*rebuild) : sampler_.common();
  if (rebuild) again.setup = again.run;
  if (again.setup.empty() || !holds_all_its_code(executable)) return {};
  const auto copy = context_.sides.own_copy(sampler_.tree(), sampler_.common());
  if (!copy) return {};
  std::error_code error;
  const fs::path target =
      fs::weakly_canonical(redirected(*copy, executable.lexically_normal().native()), error);
  if (error || !store::is_inside(target, copy->folder)) return {};

  const fs::path folder = scratch() / fmt::format("layouts-{}", ++relinked_);
  std::vector<fs::path> copies;
  Invocation assemble{.argv = {"cc", "-c"}, .cwd = folder};
  for (int layout = 1; layout <= layouts_of_a_side; ++layout) {
    copies.push_back(folder / fmt::format("layout-{}", layout));
    store::write_file(assemble.argv.emplace_back(copies.back().string() + ".s"), padding_source(layout));
  }
  if (!attempt(assemble).outcome.succeeded()) return {};
  // GCC and Clang look for the linker in COMPILER_PATH. rustc looks for `cc` in PATH, and may bring its own
  // linker. A build may remember where it found them, so the place is the same each time.
  const fs::path linkers = copy->folder / (rebuild ? "drivers" : "linkers");
  for (const auto& name : rebuild ? Words{"cc"} : Words{"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"}) {
    store::write_file(linkers / name, linker_wrapper);
    fs::permissions(linkers / name, fs::perms::owner_all);
  }
  const auto in_copy = [&](const std::string& name) { return variable_of(command_for(again, *copy), name); };
  again.env["HOLDFAST_LINKER_PATH"] = in_copy("PATH");
  again.env["HOLDFAST_RELINK"] = target;
  again.env["HOLDFAST_PADDINGS"] = folder;
  const std::string search = rebuild ? "PATH" : "COMPILER_PATH";
  const std::string rest = in_copy(search);
  again.env[search] = linkers.string() + (rest.empty() ? "" : ":" + rest);

  // Build tools make again an output that is older than its inputs, so nothing needs to be removed.
  const auto built_at = fs::last_write_time(target, error);
  if (!error) fs::last_write_time(target, built_at - std::chrono::years(20), error);
  const bool built = context_.sides.rebuild(*copy, again);
  return built && fs::exists(copies.back()) ? copies : std::vector<fs::path>{};
}

}  // namespace holdfast::checks::bench
