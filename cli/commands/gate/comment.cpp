#include "engine/report/markdown/comment.hpp"

#include <array>

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/credentials.hpp"
#include "engine/base/text.hpp"
#include "engine/ci/comment/post.hpp"
#include "engine/process/console.hpp"
#include "engine/process/secrets.hpp"
#include "engine/process/system.hpp"
#include "engine/report/json.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/store/files.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::cli {
namespace {

/// Its name is the projects and labels that the report is about.
gate::comment::Posting posting_of(const Arguments& arguments) {
  if (arguments.has("no-report") != arguments.operands.empty())
    throw Error("give a JSON report, or else --no-report");
  if (arguments.has("no-report")) return {.summary = writers::summary_of_no_report(), .fails = true};
  const std::string& file = arguments.operands.front();
  auto report = report::from_json(store::read_file(file, report::json_size_limit));
  if (!report) throw Error(fmt::format("{} is not a readable report: {}", file, report.error()));
  if (report->shard && report->shard->count > 1)
    throw Error(
        fmt::format("{} is one shard's report. Comment on what `holdfast merge` makes of them all", file));
  report::mask_secrets(*report);
  const auto titled = report::with_titles(*report);
  gate::comment::Posting posting{.summary = writers::to_markdown(titled ? *titled : *report),
                                 .fails = report::exit_code(*report) != 0};
  if (!titled && !report->checks.empty())
    posting.name = trim(report->checks.front().project + " " + report->checks.front().label);
  return posting;
}

std::string take_comment_token() {
  static const Regex one_word("^[!-~]+$");
  std::string token(trim(take_credential(comment_token_variable)));
  if (!one_word.found_in(token))
    throw Error(fmt::format("{} must hold a token alone, on one line", comment_token_variable));
  return token;
}

int run_comment(const Arguments& arguments) {
  auto posting = posting_of(arguments);
  posting.patience = arguments.duration("wait").value_or(std::chrono::minutes(2));
  const auto request = gate::comment::find_request(
      [](const std::string& name) { return process::environment_value(name).value_or(""); });
  if (!request) {
    print("This job is about no pull request or merge request, so there is nothing to comment on.\n");
    return 0;
  }
  posting.token = take_comment_token();
  process::learn_secrets({{comment_token_variable, posting.token}}, {comment_token_variable});
  posting.summary = masked(posting.summary);
  posting.name = masked(arguments.text("name").value_or(
      posting.name.empty() ? request->job : fmt::format("{} ({})", request->job, posting.name)));
  process::SystemRunner runner;
  try {
    const auto posted = gate::comment::post(runner, *request, posting);
    constexpr std::array outcomes{"Added the comment to", "Edited the comment on",
                                  "A later run has already commented on",
                                  "A failing job of this run keeps its comment on"};
    print(fmt::format("{} {}.\n", outcomes.at(static_cast<std::size_t>(posted)), request->title));
    return 0;
  } catch (const Error& error) {
    warn(fmt::format("could not comment on {}: {}", request->title, error.what()));
    return 3;
  }
}

}  // namespace

Command comment_command() {
  return {
      .name = "comment",
      .summary = "keep a report's summary as one comment on the pull request",
      .usage = "[REPORT]",
      .examples = {"HOLDFAST_COMMENT_TOKEN=$TOKEN holdfast comment reports/report.json",
                   "holdfast comment reports/report.json --name arm64"},
      .options = {{"name", "TEXT",
                   "each name has a comment of its own (default: the job's, project's and label's)"},
                  {"no-report", "", "say that the job wrote no report, so that no older verdict stands"},
                  {"wait", "TIME", "the longest to wait for a rate limit or a fault to pass (default 2m)"}},
      .most_operands = 1,
      .run = run_comment};
}

}  // namespace holdfast::cli
