#include <fmt/format.h>

#include "cli/commands/record/records.hpp"
#include "cli/console/outputs.hpp"
#include "engine/process/console.hpp"
#include "engine/process/system.hpp"

namespace holdfast::cli {
namespace {

namespace record = checks::record;

void print_stored_output(const record::Stored& stored) {
  const store::TemporaryFolder scratch(process::scratch_folder());
  auto text =
      record::stored_text(stored, record::raw_suffix, stored.record.run.output.raw_sha256, scratch.path());
  if (!text) {
    text = record::normalised_text(stored, scratch.path());
    if (!text)
      throw Error(fmt::format("the output of {} is missing or altered; the record can still be verified",
                              stored.record.id));
    print_error("holdfast: only the normalised output is beside this record\n");
  }
  // Anywhere but in a CI log these are the very bytes, which can be checked against the digest.
  OutputEcho output(false);
  const bool to_log = log_takes_commands() && !stdout_is_file();
  store::read_pieces(*text, to_log ? output.echo().out : print);
}

int run_show(const Arguments& arguments) {
  if (arguments.has("output") && arguments.has("json")) throw Error("give --output or --json, not both");
  const auto file = record::locate(records_folder(arguments), arguments.operands.front());
  const auto stored = record::load(file);
  if (!stored) throw Error(fmt::format("{} is damaged: {}", file.filename().string(), stored.error()));
  if (arguments.has("output")) {
    print_stored_output(*stored);
  } else if (arguments.has("json")) {
    print_json(record::to_json(stored->record));
  } else {
    print(record_summary(*stored));
  }
  return 0;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .summary = "show one record, or the output that it was made from",
          .usage = "ID|FILE",
          .examples = {"holdfast show 3f2a9c", "holdfast show 3f2a9c --output | less"},
          .options = {{"output", "", "print the recorded output, and nothing else"},
                      records_folder_option(),
                      {"json", "", "print the record's JSON"}},
          .least_operands = 1,
          .most_operands = 1,
          .run = run_show};
}

}  // namespace holdfast::cli
