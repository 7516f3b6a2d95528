#include "engine/ci/comment/request.hpp"

#include <fmt/format.h>

#include "engine/base/integer.hpp"
#include "engine/base/json.hpp"
#include "engine/store/files.hpp"

namespace holdfast::gate::comment {
namespace {

std::string needed(const workspace::Variables& variable, const std::string& name) {
  std::string value = variable(name);
  if (value.empty()) throw Error(fmt::format("the job's variable {} is not set", name));
  return value;
}

std::uint64_t needed_number(const workspace::Variables& variable, const std::string& name) {
  const std::string text = needed(variable, name);
  if (const auto number = parse_integer<std::uint64_t>(text, 0)) return *number;
  throw Error(fmt::format("{} must be a number, not '{}'", name, text));
}

std::optional<Request> pull_request(const workspace::Variables& variable) {
  constexpr std::uint64_t largest_event = std::uint64_t{32} << 20;
  const std::string file = needed(variable, "GITHUB_EVENT_PATH");
  const auto event = parse_json(store::read_file(file, largest_event));
  if (!event) throw Error(fmt::format("the event in {} is not JSON: {}", file, event.error()));
  const Json::json_pointer number_at("/pull_request/number");
  if (!event->contains(number_at)) return std::nullopt;

  const auto number = event->at(number_at).get<std::uint64_t>();
  const std::string repository = needed(variable, "GITHUB_REPOSITORY");
  const std::string issues =
      fmt::format("{}/repos/{}/issues", needed(variable, "GITHUB_API_URL"), repository);
  const auto run = needed_number(variable, "GITHUB_RUN_ID");
  return Request{
      .title = fmt::format("pull request {}", number),
      .commit = event->value(Json::json_pointer("/pull_request/head/sha"), ""),
      .job = fmt::format("{} / {}", variable("GITHUB_WORKFLOW"), variable("GITHUB_JOB")),
      .run = run,
      .attempt = variable("GITHUB_RUN_ATTEMPT"),
      .run_url = fmt::format("{}/{}/actions/runs/{}", variable("GITHUB_SERVER_URL"), repository, run),
      .headers = {"Accept: application/vnd.github+json"},
      .comments_url = fmt::format("{}/{}/comments", issues, number),
      .comment_url = issues + "/comments/",
      .edit_method = "PATCH",
      .author_at = "/user/login",
      // GET /user refuses an app's token, and a workflow's own token is one.
      .user_url = needed(variable, "GITHUB_GRAPHQL_URL"),
      .user_query = R"({"query":"{ viewer { login } }"})",
      .user_at = "/data/viewer/login",
      .about_tokens =
          "The job needs the permission `pull-requests: write`, which a pull request from a fork never gets"};
}

std::optional<Request> merge_request(const workspace::Variables& variable) {
  if (variable("CI_MERGE_REQUEST_IID").empty()) return std::nullopt;
  const auto number = needed_number(variable, "CI_MERGE_REQUEST_IID");
  const std::string api = needed(variable, "CI_API_V4_URL");
  // A fork's pipeline runs in another project than the one that has the request.
  const std::string notes = fmt::format("{}/projects/{}/merge_requests/{}/notes", api,
                                        needed_number(variable, "CI_MERGE_REQUEST_PROJECT_ID"), number);
  const std::string source = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA");
  return Request{
      .title = fmt::format("merge request {}", number),
      .commit = source.empty() ? variable("CI_COMMIT_SHA") : source,
      .job = variable("CI_JOB_NAME"),
      .run = needed_number(variable, "CI_PIPELINE_ID"),
      .attempt = variable("CI_JOB_ID"),
      .run_url = variable("CI_JOB_URL"),
      .comments_url = notes,
      .list_order = "order_by=created_at&sort=asc&",
      .comment_url = notes + "/",
      .edit_method = "PUT",
      .author_at = "/author/username",
      .user_url = api + "/user",
      .user_at = "/username",
      .about_tokens = "It needs an access token with the `api` scope; CI_JOB_TOKEN cannot comment"};
}

}  // namespace

std::optional<Request> find_request(const workspace::Variables& variable) {
  if (!variable("GITHUB_EVENT_NAME").empty()) return pull_request(variable);
  if (!variable("GITLAB_CI").empty()) return merge_request(variable);
  throw Error("a comment can be made only in a job of GitHub Actions or GitLab CI/CD");
}

}  // namespace holdfast::gate::comment
