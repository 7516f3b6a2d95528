#pragma once

#include <atomic>
#include <future>
#include <optional>
#include <string>

#include "engine/checks/context.hpp"

namespace holdfast::sides {

/// A check's `serve` in one tree, on a port of its own, for as long as this object lives.
class Server {
 public:
  Server(process::Runner& runner, const checks::CheckConfig& common, checks::Tree tree);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  int port() const { return tree_.port; }
  /// Waits until it is ready. A failure's first line is its cause; any further lines are the end of its log.
  Result<checks::Tree> await(process::Runner& runner, const checks::CheckConfig& common);
  /// The same text, if it has ended by itself.
  std::optional<std::string> death(Seconds patience);

 private:
  checks::Tree tree_;
  std::atomic<bool> stop_ = false;
  std::string log_;
  std::shared_future<process::Outcome> outcome_;
};

}  // namespace holdfast::sides
