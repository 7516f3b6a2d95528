#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/record/make.hpp>
#include <holdfast/checks/record/signature.hpp>
#include <holdfast/writers/formats.hpp>

#include "cli/console.hpp"
#include "cli/records.hpp"
#include "cli/session.hpp"
#include "cli/signing.hpp"

namespace holdfast::cli {
namespace {

namespace record = checks::record;

std::string patch_to_keep(Session& session) {
  const auto& git = session.context().git;
  if (git && !git->problem.empty()) throw Error("--with-diff: " + git->problem);
  if (!git || !git->commit) throw Error("--with-diff needs a git repository with at least one commit");
  if (git->dirty == false) return "";
  std::string patch = session.trees().repository()->uncommitted_patch(session.context().own_paths);
  if (contains(patch, "\n+-----BEGIN PRIVATE KEY-----")) {
    throw Error(
        "--with-diff: the uncommitted changes hold a private key; move it out of the tree, or have git "
        "ignore it");
  }
  return patch;
}

record::Spec recording_spec(const Arguments& arguments) {
  if (arguments.argv.empty()) throw Error("there is no command to record: holdfast record -- COMMAND...");
  const checks::Common common{.name = "record",
                              .run = arguments.argv,
                              .timeout = arguments.duration("timeout"),
                              .secrets = arguments.texts("secret")};
  record::Spec spec{.common = common, .files = arguments.texts("file"), .normalise = line_choices(arguments)};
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
  const std::string patch = arguments.has("with-diff") ? patch_to_keep(session) : "";

  const bool json = arguments.has("json");
  Relay relay(json);
  const record::Made made =
      record::make(session.context(), spec, arguments.has("quiet") ? record::Echo() : relay.echo(), patch);
  const bool streamed = relay.finish();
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
  return {.name = "record",
          .alias = "run",
          .summary = "run a command, and keep a record of its result that anyone can verify",
          .usage = "-- COMMAND...",
          .examples = {"holdfast record -- ctest --test-dir build",
                       "holdfast record --file out/totals.csv -- ./report data.csv"},
          .options = {{.name = "file",
                       .value = "PATH",
                       .help = "a file whose digest is part of the result",
                       .repeatable = true},
                      {.name = "timeout", .value = "SECS", .help = "end the command after this long"},
                      records_folder_option(),
                      {.name = "drop",
                       .value = "REGEX",
                       .help = "leave out the lines that match",
                       .repeatable = true},
                      {.name = "unordered", .help = "ignore the order of lines"},
                      {.name = "secret",
                       .value = "NAME",
                       .help = "mask this variable's value in the output",
                       .repeatable = true},
                      {.name = "with-diff", .help = "keep the uncommitted changes beside the record"},
                      sign_option("the record"),
                      {.name = "quiet", .help = "do not show the command's output", .letter = 'q'},
                      {.name = "json", .help = "print the record; the command's output goes to stderr"}},
          .takes_argv = true,
          .run = run_record};
}

}  // namespace holdfast::cli
