#include "engine/checks/bench/build.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/process/system.hpp"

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

}  // namespace

TreeBuild::TreeBuild(const Sampler& sampler, Context& context)
    : sampler_(sampler), context_(context), cwd_(sampler.command({}, {}).cwd) {}

const fs::path& TreeBuild::scratch() {
  if (!scratch_) scratch_.emplace(process::scratch_folder());
  return scratch_->path();
}

std::string TreeBuild::variable(const std::string& name) const {
  const auto env = sampler_.command({}, {}).env;
  return env.contains(name) ? env.at(name) : process::environment_value(name).value_or("");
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

/// Moving the executable's code would not move that of the project's shared libraries.
bool TreeBuild::holds_all_its_code(const fs::path& executable) {
  return !text_in_program(executable, Regex("ELF")).empty() &&
         !contains(attempt({.argv = {"ldd", executable.string()}}).out, sampler_.tree().root.string() + "/");
}

bool TreeBuild::build_again(std::optional<Invocation> rebuild,
                            const std::map<std::string, std::string>& env) {
  if (!rebuild) return context_.trees.rebuild(sampler_.tree(), sampler_.common(), env);
  for (const auto& [name, value] : env) rebuild->env[name] = value;
  return attempt(*rebuild).outcome.succeeded();
}

std::vector<fs::path> TreeBuild::relink(const fs::path& executable,
                                        const std::optional<Invocation>& rebuild) {
  std::error_code error;
  const fs::path target = fs::canonical(executable, error);
  const bool is_built_here = rebuild || target.string().starts_with(sampler_.tree().root.string() + "/");
  if (error || !is_built_here || !holds_all_its_code(target)) return {};

  const fs::path folder = scratch() / fmt::format("layouts-{}", ++relinked_);
  std::vector<fs::path> copies;
  Invocation assemble{.argv = {"cc", "-c"}, .cwd = folder};
  for (int layout = 1; layout <= layouts_of_a_side; ++layout) {
    copies.push_back(folder / fmt::format("layout-{}", layout));
    store::write_file(assemble.argv.emplace_back(copies.back().string() + ".s"), padding_source(layout));
  }
  if (!attempt(assemble).outcome.succeeded()) return {};
  // GCC and Clang look for the linker in COMPILER_PATH. rustc looks for `cc` in PATH, and may bring its own
  // linker.
  for (const auto& name : rebuild ? Words{"cc"} : Words{"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"}) {
    store::write_file(folder / name, linker_wrapper);
    fs::permissions(folder / name, fs::perms::owner_all);
  }
  const std::string search = rebuild ? "PATH" : "COMPILER_PATH";
  const std::string rest = variable(search);

  // Build tools make again an output that is older than its inputs, so nothing needs to be removed.
  const auto built_at = fs::last_write_time(target);
  const auto long_ago = built_at - std::chrono::years(20);
  fs::last_write_time(target, long_ago, error);
  const bool built =
      !error && build_again(rebuild, {{search, folder.string() + (rest.empty() ? "" : ":" + rest)},
                                      {"HOLDFAST_LINKER_PATH", variable("PATH")},
                                      {"HOLDFAST_RELINK", target.string()}});
  // A link that failed behind the wrapper takes the executable with it.
  if (!fs::exists(target)) build_again(rebuild, {});
  if (fs::last_write_time(target, error) == long_ago) fs::last_write_time(target, built_at, error);
  return built && fs::exists(copies.back()) ? copies : std::vector<fs::path>{};
}

}  // namespace holdfast::checks::bench
