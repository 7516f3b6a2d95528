#include "cli/commands/record/records.hpp"

#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/gate/host.hpp"
#include "engine/process/console.hpp"
#include "engine/process/system.hpp"
#include "engine/report/terminal/terminal.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::cli {

namespace fs = std::filesystem;
namespace record = checks::record;

Option records_folder_option() {
  return {"cwd", "DIR", "the project's folder: commands run there, and .holdfast/ is in it"};
}

fs::path records_folder(const Arguments& arguments) {
  return gate::existing_folder(arguments.text("cwd").value_or("."));
}

std::string visible_command(const std::vector<std::string>& argv) {
  return printable(
      replace_all(replace_all(replace_all(shell_join(argv), "\x1b", "\\e"), "\r", "\\r"), "\n", "\\n"));
}

std::string record_summary(const record::Stored& stored) {
  const record::Record& made = stored.record;
  const auto& outcome = made.run.outcome;
  const auto& output = made.run.output;
  std::vector<std::vector<std::string>> rows{
      {"id", made.id},
      {"command", visible_command(made.command)},
      {"exit", outcome.ending == process::Ending::exited ? std::to_string(outcome.code) : outcome.describe()},
      {"started", made.started_at},
      {"duration", format_duration(outcome.wall)},
      {"lines", std::to_string(output.lines)},
      {"digest", output.normalised_sha256}};
  if (made.cwd != ".") rows.insert(rows.begin() + 2, {"folder", made.cwd});
  for (const auto& file : made.run.files) {
    rows.push_back({"file", fmt::format("{}, {}, sha256 {}", file.path, plural(file.bytes, "byte"),
                                        file.sha256.substr(0, 12))});
  }
  rows.push_back({"git", record::describe(made.git)});
  rows.push_back({"machine", record::describe(made.machine)});
  rows.push_back({"strength", record::strength(output.applied)});
  rows.push_back({"stored", fs::proximate(stored.path)});
  if (const auto envelope = record::beside(stored.path, record::envelope_suffix); fs::exists(envelope)) {
    rows.push_back({"signature", fs::proximate(envelope)});
  }
  std::string text = writers::align_columns(rows);
  if (made.dirty()) {
    text += made.patch_sha256.empty() ? "\nwarning: the tree was dirty, so the commit does not describe what "
                                        "ran (--with-diff keeps the changes)\n"
                                      : "\nwarning: the tree was dirty, so the commit describes what ran "
                                        "only with the patch beside the record\n";
  }
  return writers::disarm(printable(text));
}

}  // namespace holdfast::cli
