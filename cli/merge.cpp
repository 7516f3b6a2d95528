#include <algorithm>

#include <fmt/format.h>

#include "cli/outputs.hpp"
#include "engine/checks/run_reports.hpp"
#include "engine/gate/gate.hpp"
#include "engine/report/json.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {
namespace {

/// `merge reports --out reports` finds, the second time, what it wrote the first.
void drop_earlier_result(std::vector<gate::ShardReport>& shards, const Outputs& outputs) {
  if (shards.size() < 2) return;
  const auto written = outputs.paths();
  const auto earlier = std::ranges::find_if(shards, [&](const gate::ShardReport& shard) {
    const auto path = std::filesystem::absolute(shard.file).lexically_normal();
    return !shard.report.shard && std::ranges::find(written, path) != written.end();
  });
  if (earlier != shards.end()) shards.erase(earlier);
}

int run_merge(const Arguments& arguments) {
  const Outputs outputs(arguments);
  std::vector<gate::ShardReport> shards;
  std::vector<std::string> unreadable;
  for (const auto& file : report_files(arguments.operands)) {
    try {
      shards.push_back(
          {.file = file, .report = *report::from_json(store::read_file(file, checks::report_size_limit))});
    } catch (const Error& error) {
      unreadable.push_back(fmt::format("{} is not a readable report: {}", file.string(), error.what()));
    }
  }
  if (shards.empty())
    throw Error(unreadable.empty() ? "there is no report.json in those folders" : unreadable.front());
  drop_earlier_result(shards, outputs);
  auto merged = gate::merge(std::move(shards), std::move(unreadable));
  for (auto& check : merged.checks) check.strict = check.strict || arguments.has("strict");
  return outputs.finish(merged);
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

Command merge_command() {
  return {.name = "merge",
          .summary = "combine the reports of parallel jobs into one verdict",
          .usage = "REPORT|FOLDER...",
          .examples = {"holdfast merge shard-*/report.json --out reports",
                       "holdfast merge report.json --html report.html"},
          .options = {{"strict", "", "fail on inconclusive checks too"}},
          .least_operands = 1,
          .most_operands = any_number,
          .reports = true,
          .run = run_merge};
}

}  // namespace holdfast::cli
