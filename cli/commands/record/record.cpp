#include <fmt/format.h>

#include "cli/commands/record/records.hpp"
#include "cli/commands/record/signing.hpp"
#include "cli/session.hpp"
#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/record/capture.hpp"
#include "engine/record/check.hpp"
#include "engine/record/verify.hpp"
#include "engine/report/writers/formats.hpp"

namespace holdfast::cli {
namespace {

namespace record = checks::record;

std::string patch_to_keep(Session& session) {
  const auto& git = session.context().origin.git;
  if (git && !git->problem.empty()) throw Error("--with-diff: " + git->problem);
  if (!git || !git->commit) throw Error("--with-diff needs a git repository with at least one commit");
  if (git->dirty == false) return "";
  std::string patch = session.sides().repository()->uncommitted_patch(session.context().origin.own_paths);
  if (contains(patch, "\n+-----BEGIN PRIVATE KEY-----")) {
    throw Error(
        "--with-diff: the uncommitted changes hold a private key; move it out of the tree, or have git "
        "ignore it");
  }
  return patch;
}

record::Spec recording_spec(const Arguments& arguments) {
  if (arguments.argv.empty()) throw Error("there is no command to record: holdfast record -- COMMAND...");
  record::RecordCheck check({.common = {.name = "record", .run = arguments.argv}});
  arguments.read(check.keys());
  record::Spec spec = check.spec;
  spec.record.clear();
  for (const auto& name : spec.common.secrets) {
    // A value given by mistake would be stored as a name, so it is not repeated here either.
    if (!process::environment_value(name))
      throw Error("--secret takes the name of a variable that is set, not its value");
  }
  return spec;
}

int run_record(const Arguments& arguments) {
  const auto key = signing_key(arguments);
  const record::Spec spec = recording_spec(arguments);
  Session session(arguments, records_folder(arguments));
  checks::learn_secrets(spec.common);
  const std::string patch = arguments.has("with-diff") ? patch_to_keep(session) : "";

  const bool json = arguments.has("json");
  OutputEcho output(json);
  const record::NewRecord made =
      record::make(session.context(), spec, arguments.has("quiet") ? checks::Echo() : output.echo(), patch);
  const bool streamed = output.finish();
  if (key) record::sign(made.stored, *key);

  std::string notes;
  for (const auto& path : made.not_written)
    notes += fmt::format("note: {} was not written by the run; it was there before\n", path);
  notes = writers::disarm(printable(notes));
  if (json) {
    print_error(notes);
    print_json(record::to_json(made.stored.record));
  } else {
    const auto folder = arguments.text("cwd");
    print(fmt::format("{}{}{}\nNext: holdfast verify {}{}\n", streamed ? "\n" : "",
                      record_summary(made.stored), notes, made.stored.record.id,
                      folder ? " --cwd " + visible_command({*folder}) : ""));
  }
  return made.stored.record.run.outcome.succeeded() ? 0 : 1;
}

}  // namespace

Command record_command() {
  const auto keys = record::RecordCheck().keys();
  return {.name = "record",
          .alias = "run",
          .summary = "run a command, and keep a record of its result that anyone can verify",
          .usage = "-- COMMAND...",
          .examples = {"holdfast record -- ./report data.csv",
                       "holdfast record --file out/totals.csv -- ./report data.csv"},
          .options = {option_for(keys, "files", 0, "file"),
                      option_for(keys, "timeout"),
                      records_folder_option(),
                      option_for(keys, "drop"),
                      option_for(keys, "unordered"),
                      {"secret", "NAME", "mask this variable's value, and refuse an output that holds it", 0,
                       true, "secrets"},
                      {"with-diff", "", "keep the uncommitted changes beside the record"},
                      sign_option("the record"),
                      {"quiet", "", "do not show the command's output", 'q'},
                      {"json", "", "print the record; the command's output goes to stderr"}},
          .takes_argv = true,
          .run = run_record};
}

}  // namespace holdfast::cli
