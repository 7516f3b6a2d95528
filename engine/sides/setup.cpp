#include "engine/sides/setup.hpp"

#include <fmt/format.h>

#include "engine/base/text.hpp"

namespace holdfast::sides {

Result<int> run_setup(process::Runner& runner, checks::Progress& progress, const checks::CheckConfig& common,
                      const checks::Tree& tree) {
  checks::CheckConfig moved = common;
  moved.cwd = common.setup_cwd.value_or(common.cwd);
  process::Command command = step_command(std::move(moved), common.setup, tree, common.setup_timeout);
  command.keep_background = true;
  command.output_limit = std::uint64_t{2} << 30;
  std::string log;
  const process::Sink to_log = keeping_end(log);
  progress.begin(fmt::format("{}: setup{}", common.name, where(tree)), 0);
  const auto outcome = runner.run(command, to_log, to_log);
  progress.end();
  if (outcome.succeeded()) return outcome.left_running;
  return Failure{fmt::format("setup failed{} ({}): {}\n{}", where(tree), outcome.describe(),
                             replace_all(shell_join(common.setup), "\n", " "), log_excerpt(log, 20))};
}

process::Command step_command(checks::CheckConfig common, const std::vector<std::string>& argv,
                              const checks::Tree& tree, std::optional<Seconds> timeout) {
  common.run = argv;
  common.timeout = timeout;
  return checks::command_for(common, tree);
}

std::optional<std::string> ask_tool(process::Runner& runner, const checks::CheckConfig& common,
                                    const checks::Tree& tree, const std::vector<std::string>& argv) {
  auto answer = process::capture(runner, step_command(common, argv, tree, std::chrono::minutes(10)));
  return answer.outcome.succeeded() ? std::optional(std::move(answer.out)) : std::nullopt;
}

process::Sink keeping_end(std::string& log) {
  return [&log](std::string_view bytes) {
    constexpr std::size_t kept = std::size_t{64} << 10;
    log += bytes;
    if (log.size() <= 2 * kept) return;
    const auto dropped = log.size() - kept;
    log.replace(0, dropped, log_excerpt(std::string_view(log).substr(0, dropped), 0));
  };
}

std::string where(const checks::Tree& tree) {
  return tree.commit.empty() ? "" : " at " + short_commit(tree.commit);
}

}  // namespace holdfast::sides
