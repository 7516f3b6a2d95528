#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "engine/sides/setup.hpp"

namespace holdfast::sides {

/// The user's own tree, from which a checkout is to be kept apart.
struct UserTree {
  process::Runner& runner;
  const git::Repository& repository;
  checks::Tree tree{};
  std::filesystem::file_time_type started{};  ///< what was written later is a check's own output

  const std::filesystem::path& top() const { return repository.root(); }
};

/// A checkout's counterpart of the repository's top.
inline std::filesystem::path top_of(const checks::Tree& checkout) { return checkout.folder / "tree"; }

/// What a tool prints when it is run as the check's commands are; none if it fails.
inline std::optional<std::string> ask_tool(process::Runner& runner, const checks::CheckConfig& common,
                                           const checks::Tree& tree, const std::vector<std::string>& argv) {
  auto answer = process::capture(runner, step_command(common, argv, tree, std::chrono::minutes(10)));
  return answer.outcome.succeeded() ? std::optional(std::move(answer.out)) : std::nullopt;
}

}  // namespace holdfast::sides
