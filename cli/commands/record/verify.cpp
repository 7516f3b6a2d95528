#include "engine/record/verify.hpp"

#include <fmt/format.h>

#include "cli/commands/record/records.hpp"
#include "cli/session.hpp"
#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/record/check.hpp"
#include "engine/record/rules.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {
namespace {

namespace fs = std::filesystem;
namespace record = checks::record;

/// A home folder is no project, though all that its user downloads lies in it.
bool belongs_to_project(const fs::path& file, const fs::path& here) {
  if (file.parent_path() == record::records_folder_of(here)) return true;
  const fs::path top = gate::top_of(here);
  const auto home = process::environment_value("HOME");
  std::error_code ignored;
  return store::is_inside(fs::weakly_canonical(file), top) &&
         !fs::equivalent(top, home.value_or("/"), ignored);
}

/// The folder that a record of this project was made in, which its paths are relative to.
fs::path home_of(const fs::path& file, const fs::path& here) {
  fs::path above = file.parent_path().parent_path().parent_path();
  if (file.parent_path() == record::records_folder_of(above)) return above;
  const auto config = gate::find_config(file.parent_path());
  return config && store::is_inside(fs::weakly_canonical(*config), gate::top_of(here)) ? config->parent_path()
                                                                                       : here;
}

/// Verifying runs the record's command, so a stranger's record is as dangerous as a stranger's script.
void require_consent(const record::Record& foreign) {
  const std::string facts = fmt::format("this record comes from outside the project. It would run{}:\n  {}\n",
                                        foreign.cwd == "." ? "" : ", in " + visible_command({foreign.cwd}),
                                        visible_command(foreign.command));
  const auto answer = ask("holdfast: " + facts + "Run it? [y/N] ");
  if (!answer) throw Error(facts + "Nothing was run. To allow it, add --trust");
  if (const std::string word = lower(trim(*answer)); word != "y" && word != "yes")
    throw Error("nothing was run");
}

record::Spec verifying_spec(const Arguments& arguments, Session& session,
                            const Result<record::Stored>& stored) {
  checks::CheckConfig common =
      session.config_for("verify", stored ? stored->record.command : std::vector<std::string>());
  common.timeout = arguments.duration("timeout");
  record::Spec spec = stored ? record::spec_of(stored->record, common) : record::Spec{.common = common};
  spec.record = arguments.operands.front();
  spec.key = arguments.text("key").value_or("");
  spec.times = arguments.integer("times", 1, 100'000).value_or(1);
  spec.raw = arguments.has("raw");
  spec.verbose = arguments.has("verbose");
  record::RecordCheck loosened;
  arguments.read(loosened.keys());
  spec.loosen = loosened.spec.normalise;
  if (spec.raw && (arguments.has("drop") || arguments.has("unordered"))) {
    throw Error("--raw compares every byte, so it cannot go with --drop or --unordered");
  }
  if (arguments.has("setup") && !arguments.has("at-commit"))
    throw Error("--setup builds the checkout of --at-commit, so it needs that too");
  return spec;
}

/// The result for a record that must not be run; none if it may be.
std::optional<report::CheckResult> refuse_record(const Arguments& arguments, const record::Spec& spec,
                                                 const fs::path& file, const Result<record::Stored>& stored) {
  const auto key =
      arguments.has("key") ? std::optional(record::read_public_key(spec.key, spec.key)) : std::nullopt;
  if (!stored) {
    return record::refusal(spec, record::rules::damaged,
                           fmt::format("{} cannot be used: {}", file.filename().string(), stored.error()),
                           "get an intact copy, or record it again");
  }
  const auto problem = key ? record::signature_problem(*stored, *key) : std::nullopt;
  if (!problem) return std::nullopt;
  return record::refusal(spec, record::rules::bad_signature, *problem,
                         "nothing was run; ask the key's holder for the record and its .intoto.jsonl");
}

int run_verify(const Arguments& arguments) {
  const fs::path here = records_folder(arguments);
  const fs::path file = record::locate(here, arguments.operands.front());
  const bool ours = belongs_to_project(file, here);
  Session session(arguments, ours && !arguments.has("cwd") ? home_of(file, here) : here);
  const auto stored = record::load(file);
  const record::Spec spec = verifying_spec(arguments, session, stored);
  if (auto refused = refuse_record(arguments, spec, file, stored))
    return session.finish(session.report({std::move(*refused)}));
  if (!ours && !arguments.has("trust")) require_consent(stored->record);

  // Someone who watches one run wants to see it; logs and repeated runs want only the report.
  OutputEcho output(true);
  const auto echo =
      stderr_is_terminal() && !arguments.has("quiet") && spec.times == 1 ? output.echo() : checks::Echo();
  report::CheckResult result = session.run(record::RecordCheck(spec), [&] {
    if (!arguments.has("at-commit"))
      return record::report_on(spec, record::collect(session.context(), spec, *stored, echo));
    const auto setup =
        arguments.has("setup") ? process::shell(*arguments.text("setup")) : std::vector<std::string>();
    return record::verify_at_commit(session.context(), spec, *stored, setup, echo);
  });
  if (output.finish()) print_error("\n");
  return session.finish(session.report({std::move(result)}));
}

}  // namespace

Command verify_command() {
  return {
      .name = "verify",
      .summary = "run a record's command again, and say whether its result is reproduced",
      .usage = "ID|FILE",
      .examples = {"holdfast verify 3f2a9c",
                   "holdfast verify result.json --key ci.pub --at-commit --setup make"},
      .options = {{"times", "N", "run it N times, and say if the runs disagree (default: 1)"},
                  {"raw", "", "compare the output byte for byte, with no normaliser"},
                  {"at-commit", "", "run it in a checkout of the record's own commit"},
                  {"setup", "CMD", "with --at-commit, a shell command that builds the checkout"},
                  {"key", "PUB", "refuse the record unless this public key signed it"},
                  {"trust", "", "run a record from outside the project without asking"},
                  {"timeout", "SECS", "end each run after this long (default: the record's)"},
                  records_folder_option(),
                  {"drop", "REGEX", "also leave out the lines that match, with a warning", 0, true, "drop"},
                  {"unordered", "", "also ignore the order of lines, with a warning", 0, false, "unordered"},
                  {"quiet", "", "do not show the command's output on a terminal", 'q'}},
      .least_operands = 1,
      .most_operands = 1,
      .reports = true,
      .run = run_verify};
}

}  // namespace holdfast::cli
