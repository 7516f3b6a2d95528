#include "engine/sides/server.hpp"

#include <limits>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/ports.hpp"
#include "engine/sides/setup.hpp"

namespace holdfast::sides {
namespace {

constexpr Seconds time_to_get_ready{60};
constexpr Seconds between_tries{0.02};

}  // namespace

Server::Server(process::Runner& runner, const checks::CheckConfig& common, checks::Tree tree)
    : tree_(std::move(tree)) {
  tree_.port = process::free_port();
  process::Command command = step_command(common, common.serve, tree_, std::nullopt);
  command.output_limit = std::numeric_limits<std::uint64_t>::max();
  command.stop = &stop_;
  outcome_ = std::async(std::launch::async, [this, &runner, command] {
    const process::Sink to_log = keeping_end(log_);
    return runner.run(command, to_log, to_log);
  });
}

Server::~Server() {
  stop_ = true;
  outcome_.wait();
}

Result<checks::Tree> Server::await(process::Runner& runner, const checks::CheckConfig& common) {
  const Seconds limit = common.setup_timeout.value_or(time_to_get_ready);
  const Seconds deadline = runner.now() + limit;
  std::string last_answer;
  const auto is_ready = [&] {
    if (common.ready.empty()) return process::accepts_connections(port());
    const auto answer =
        process::capture(runner, step_command(common, common.ready, tree_, deadline - runner.now()));
    // The deadline may cut the last try short.
    if (!answer.out.empty() || !answer.err.empty()) last_answer = answer.out + answer.err;
    return answer.outcome.succeeded();
  };
  while (runner.now() < deadline) {
    if (is_ready()) return tree_;
    if (auto cause = death(between_tries)) return Failure{std::move(*cause)};
  }
  stop_ = true;
  outcome_.wait();
  return Failure{fmt::format("the server{} {} within {}\n{}{}", where(tree_),
                             common.ready.empty() ? "did not listen on $HOLDFAST_PORT"
                                                  : "did not pass " + checks::spelled_key(common, "ready"),
                             format_duration(limit), log_excerpt(log_, 10), log_excerpt(last_answer, 5))};
}

std::optional<std::string> Server::death(Seconds patience) {
  if (stop_ || outcome_.wait_for(patience) != std::future_status::ready) return std::nullopt;
  const process::Outcome& outcome = outcome_.get();
  return fmt::format("the server{} ended ({}){}\n{}", where(tree_), outcome.describe(),
                     outcome.succeeded() ? ", but must stay in the foreground" : "", log_excerpt(log_, 20));
}

}  // namespace holdfast::sides
