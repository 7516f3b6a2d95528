#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/init/initial_config.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::gate {
namespace {

constexpr std::string_view github_workflow = R"(name: holdfast
on:
  pull_request:
  merge_group:
  push: {{ branches: [main, master] }}  # fills the caches that pull requests read
  schedule: [{{ cron: "17 3 * * *" }}]  # the deep hunt for flaky tests
jobs:
  holdfast:
    runs-on: ubuntu-latest
    permissions: {{ contents: read, pull-requests: write }}
    steps:
      - uses: actions/checkout@v5
        with: {{ persist-credentials: false, fetch-depth: 0 }}
      # Set up your toolchain here.
      - uses: {0}/integrations/github-action@{1}
        with: {{ comment: true, working-directory: {2} }}
)";

constexpr std::string_view gitlab_job = R"(include:
  - component: $CI_SERVER_FQDN/{0}/holdfast@{1}
    inputs:
      source: $CI_SERVER_URL/{0}.git
      source-ref: "{1}"
      working-directory: {2}
)";

}  // namespace

std::vector<std::string> ci_systems() { return {"github", "gitlab"}; }

InitialJob initial_job_for(const std::string& system, const std::string& source,
                           const std::filesystem::path& top, const std::string& folder) {
  static const Regex form(R"(^(\w[\w.-]*(?:/[\w.-]+)+)@([\w./+-]+)$)");
  const auto parts = form.find(source.empty() ? std::string_view("OWNER/holdfast@REF") : source);
  if (parts.empty())
    throw Error(fmt::format("--source must look like OWNER/holdfast@v1, and not '{}'", source));
  const std::string where = dump_json(folder, -1);
  InitialJob job{".github/workflows/holdfast.yml", fmt::format(github_workflow, parts[1], parts[2], where)};
  if (system == "gitlab") job = {".gitlab-ci.yml", fmt::format(gitlab_job, parts[1], parts[2], where)};
  if (system == "gitlab" && std::filesystem::exists(top / job.path)) {
    job.path = ".gitlab/holdfast.yml";
    job.next = "Add `- local: .gitlab/holdfast.yml` under `include:` in .gitlab-ci.yml.\n";
  }
  if (source.empty()) job.next += "Replace OWNER/holdfast and REF in it with where you keep holdfast.\n";
  return job;
}

}  // namespace holdfast::gate
