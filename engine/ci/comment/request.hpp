#pragma once
// The pull request or merge request that a CI job is about, and how its host's API is spoken to.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/ci/event.hpp"

namespace holdfast::gate::comment {

/// All in which GitHub's comments and GitLab's notes differ.
struct Request {
  std::string title{};    ///< "pull request 12"
  std::string commit{};   ///< the author's, not a trial merge
  std::string job{};      ///< the same on every push
  std::uint64_t run = 0;  ///< higher for a later push; a retry keeps it
  std::string attempt{};  ///< a retry changes it
  std::string run_url{};

  std::vector<std::string> headers{};
  std::string comments_url{};  ///< lists them, and takes a new one
  std::string list_order{};    ///< the query that puts the oldest first
  std::string comment_url{};   ///< one comment's, without its id
  std::string edit_method{};
  std::string author_at{};     ///< a JSON pointer into a comment
  std::string user_url{};      ///< says whose the token is
  std::string user_query{};    ///< posted there; empty for a GET
  std::string user_at{};       ///< a JSON pointer into the answer
  std::string about_tokens{};  ///< what to do if the token is refused
};

/// None in a job that is about no request. Throws an Error outside GitHub Actions and GitLab CI/CD.
std::optional<Request> find_request(const workspace::Variables& variable);

}  // namespace holdfast::gate::comment
