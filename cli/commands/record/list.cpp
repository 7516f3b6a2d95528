#include <fmt/format.h>

#include "cli/commands/record/records.hpp"
#include "cli/console/outputs.hpp"
#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/report/terminal/terminal.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::cli {
namespace {

namespace record = checks::record;

std::string records_table(const std::vector<record::Stored>& records) {
  if (records.empty()) return "There are no records here.\nNext: holdfast record -- COMMAND\n";
  std::vector<std::vector<std::string>> rows{{"id", "started (UTC)", "exit", "commit", "command"}};
  for (const auto& stored : records) {
    const record::Record& each = stored.record;
    const process::Outcome& outcome = each.run.outcome;
    rows.push_back(
        {each.id, replace_all(each.started_at.substr(0, 19), "T", " "),
         outcome.ending == process::Ending::exited ? std::to_string(outcome.code) : outcome.describe(),
         short_commit(each.commit().value_or("-")) + (each.dirty() ? " dirty" : ""),
         shorten(visible_command(each.command), 70)});
  }
  return writers::disarm(printable(writers::align_columns(rows)));
}

int run_list(const Arguments& arguments) {
  const record::Listing listing = record::list(records_folder(arguments));
  if (arguments.has("json")) {
    std::vector<std::string> items;
    for (const auto& stored : listing.records) items.emplace_back(trim(record::to_json(stored.record)));
    print_json(fmt::format("[{}]\n", join(items, ",\n")));
  } else if (!listing.records.empty() || listing.damaged.empty()) {
    print(records_table(listing.records));
  }
  for (const auto& damaged : listing.damaged) {
    const auto line =
        fmt::format("damaged: {}: {}\n", std::filesystem::proximate(damaged.path).string(), damaged.problem);
    (arguments.has("json") ? print_error : print)(writers::disarm(printable(line)));
  }
  return 0;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "list the records in .holdfast/records, newest first",
          .examples = {"holdfast list"},
          .options = {records_folder_option(), {"json", "", "print the records as a JSON array"}},
          .run = run_list};
}

}  // namespace holdfast::cli
