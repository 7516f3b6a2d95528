#include <algorithm>

#include <fmt/format.h>

#include "cli/commands/record/signing.hpp"
#include "cli/console/outputs.hpp"
#include "cli/session.hpp"
#include "engine/gate/gate.hpp"
#include "engine/process/system.hpp"
#include "engine/report/json.hpp"
#include "engine/store/files.hpp"
#include "engine/workspace/base.hpp"

namespace holdfast::cli {
namespace {

/// `merge reports --out reports` finds, the second time, what it wrote the first. Any other report there is
/// a result, which must be neither left out nor written over.
void drop_earlier_result(std::vector<gate::ShardReport>& shards, const Outputs& outputs) {
  const auto written = outputs.paths();
  const auto earlier = std::ranges::find_if(shards, [&](const gate::ShardReport& shard) {
    return std::ranges::any_of(written, [&](const auto& path) {
      std::error_code ignored;
      return std::filesystem::equivalent(path, shard.file, ignored);
    });
  });
  if (shards.size() < 2 || earlier == shards.end()) return;
  const gate::ShardReport result = std::move(*earlier);
  shards.erase(earlier);
  if (!gate::supersede(shards, result.report)) {
    throw Error(
        fmt::format("{} is one of the reports to merge, and would be written over: give --out another folder",
                    result.file));
  }
}

/// In a workspace that is kept, a job that never started leaves the last commit's report.
std::optional<std::string> left_from_other_commit(const std::vector<gate::ShardReport>& shards) {
  const report::Report& first = shards.front().report;
  // One whole report may be rendered again at any time.
  const bool is_verdict = shards.size() > 1 || first.shard || process::environment_value("CI");
  if (!is_verdict || !first.git || !first.git->commit) return std::nullopt;
  try {
    const auto repository = git::Repository::discover(std::filesystem::current_path());
    const auto head = repository ? repository->resolve("HEAD") : Failure{};
    if (!head || *head == *first.git->commit || !repository->resolve(*first.git->commit)) return std::nullopt;
    return fmt::format("{} is of commit {}, but {} is checked out", shards.front().file,
                       short_commit(*first.git->commit), short_commit(*head));
  } catch (const Error&) {
    return std::nullopt;  // merging needs no checkout
  }
}

/// A report has only a digest of what judged it, so a signature has to find the configuration again.
gate::Project policy_behind(const report::Report& report, const Arguments& arguments) try {
  if (report.command != "check") throw Error("only the reports of `holdfast check` can be signed");
  gate::Project policy = load_project(arguments);
  if (const auto revision = arguments.text("policy-from")) {
    const auto repository = git::Repository::discover(policy.root);
    if (!repository) throw Error("--policy-from needs a git repository");
    const auto files =
        gate::files_at_commit(*repository, *workspace::obtain_commit(*repository, *revision), policy.prefix);
    policy = gate::load_project(policy.root / policy.file_name, files, policy.named_as);
  }
  gate::Options options;
  for (const auto& check : report.checks) {
    if (policy.find(check.name) != nullptr) options.selection.names.push_back(check.name);
  }
  std::vector<std::string> edits{""};
  const bool is_dirty_shard = report.shard && report.git && report.git->diff_sha256;
  if (const auto repository = is_dirty_shard ? git::Repository::discover(policy.root) : std::nullopt)
    edits.push_back(*repository->tracked_changes());
  for (const auto& edit : edits) {
    for (const bool strict : {false, true}) {
      options.strict = strict;
      if (gate::run_digest(policy, options, edit) == report.config_sha256) return policy;
    }
  }
  throw Error(fmt::format(
      "the reports were made with another configuration than this {}, or with other uncommitted changes. "
      "Run merge in a checkout of their commit, with the --config and --policy-from that they had",
      policy.file_name));
} catch (const Error& error) {
  throw Error(fmt::format("--sign: {}", error.what()));
}

int run_merge(const Arguments& arguments) {
  for (const char* option : {"config", "policy-from"}) {
    if (arguments.has(option) && !arguments.has("sign"))
      throw Error(fmt::format("merge reads no configuration unless it signs, so --{} needs --sign", option));
  }
  const ReportSigner signer(arguments);
  const Outputs outputs(arguments);
  std::vector<gate::ShardReport> shards;
  std::vector<std::string> problems;
  std::vector<std::string> files;
  for (const auto& operand : arguments.operands) {
    const auto found = report_files({operand});
    if (found.empty()) problems.push_back("there is no report.json in " + operand);
    files.insert(files.end(), found.begin(), found.end());
  }
  outputs.withdraw_earlier(files);
  for (const auto& file : files) {
    try {
      shards.push_back({.file = file, .report = read_report(file)});
    } catch (const Error& error) {
      problems.push_back(fmt::format("{} is not a readable report: {}", file, error.what()));
    }
  }
  if (shards.empty()) throw Error(problems.front());
  drop_earlier_result(shards, outputs);
  if (auto problem = left_from_other_commit(shards)) problems.push_back(std::move(*problem));
  const auto policy =
      arguments.has("sign") ? std::optional(policy_behind(shards.front().report, arguments)) : std::nullopt;
  const bool any_tree_dirty = std::ranges::any_of(shards, [](const gate::ShardReport& shard) {
    return shard.report.git && shard.report.git->dirty != false;
  });
  auto merged = gate::merge(std::move(shards), std::move(problems));
  for (auto& check : merged.checks) check.strict = check.strict || arguments.has("strict");
  if (policy && report::with_titles(merged))
    throw Error("--sign: the reports are of several projects or labels. Sign each by itself");
  // Rendering a signed report again in its own folder leaves the signature true.
  if (!policy && signer.has_envelope_for(merged)) return outputs.finish(merged);
  const int code = outputs.finish(merged);
  if (policy) return signer.sign(merged, *policy, code, any_tree_dirty);
  signer.remove_envelope();
  return code;
}

}  // namespace

std::vector<std::filesystem::path> report_files(const std::vector<std::string>& operands) {
  std::vector<std::filesystem::path> files;
  for (const auto& operand : operands) {
    const auto found = std::filesystem::is_directory(operand) ? store::glob_files(operand, "**/report.json")
                                                              : std::vector<std::filesystem::path>{operand};
    files.insert(files.end(), found.begin(), found.end());
  }
  return files;
}

report::Report read_report(const std::filesystem::path& file) {
  report::Report report = *report::from_json(store::read_file(file, report::json_size_limit));
  report::mask_secrets(report);
  return report;
}

Command merge_command() {
  return {.name = "merge",
          .summary = "combine the reports of parallel jobs into one verdict",
          .usage = "REPORT|FOLDER...",
          .examples = {"holdfast merge shard-*/report.json --out reports",
                       "holdfast merge report.json --html report.html"},
          .options = {{"strict", "", "fail on inconclusive checks too"},
                      sign_option("the report in --out"),
                      {"config", "FILE",
                       "with --sign: the shards' configuration (default: the nearest holdfast.yml)"},
                      {"policy-from", "REV", "with --sign: the shards took their configuration from REV"}},
          .least_operands = 1,
          .most_operands = any_number,
          .reports = true,
          .run = run_merge};
}

}  // namespace holdfast::cli
