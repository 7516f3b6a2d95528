#include <fmt/format.h>

#include "cli/commands/record/signing.hpp"
#include "cli/session.hpp"
#include "engine/gate/gate.hpp"

namespace holdfast::cli {
namespace {

/// The project as it stood at `revision`. From now on checks read their records from there too.
gate::Project policy_at(const std::string& revision, const gate::Project& head, Session& session,
                        gate::Options& options) {
  try {
    const git::Repository& repository = *session.sides().repository();
    options.policy_commit = *workspace::obtain_commit(repository, revision);
    const gate::Files files = gate::files_at_commit(repository, options.policy_commit, head.prefix);
    session.context().policy.read_file = files.read;
    return gate::load_project(head.root / head.file_name, files, head.named_as);
  } catch (const Error& error) {
    throw Error(fmt::format("--policy-from {}: {}", revision, error.what()));
  }
}

int run_check(const Arguments& arguments) {
  gate::Options options{.selection = {.names = arguments.operands, .tags = arguments.texts("tag")},
                        .strict = arguments.has("strict"),
                        .fail_fast = arguments.has("fail-fast"),
                        .history = arguments.has("history")};
  const auto shard = requested_shard(arguments);
  const ReportSigner signer(arguments);
  const gate::Project head = load_project(arguments);
  Session session(arguments, head.root, signer.paths());
  session.context().shard = shard.value_or(report::Shard{});
  const std::string measure = arguments.text("measure").value_or("changed");
  if (measure != "all" && measure != "changed")
    throw Error(fmt::format("--measure: expected all or changed, not '{}'", measure));
  session.context().choices.measures_all = measure == "all" || gate::is_scheduled_job();
  std::optional<gate::Project> other_policy;
  if (const auto revision = arguments.text("policy-from"))
    other_policy = policy_at(*revision, head, session, options);
  const gate::Project& policy = other_policy ? *other_policy : head;
  session.require_named_base(arguments);

  // Untracked files are left out: each job of a matrix has logs and downloads of its own.
  const bool dirty_shard = shard && session.context().origin.git && session.context().origin.git->diff_sha256;
  const std::string changes = dirty_shard ? *session.sides().repository()->tracked_changes() : "";

  report::Report report =
      session.report(gate::run_gate(policy, head, options, session.context(), session.sides()));
  report.shard = shard;
  report.config_sha256 = gate::run_digest(policy, options, changes);
  const int code = session.finish(report);
  return signer.sign(report, policy, code);
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "run the checks in holdfast.yml",
      .usage = "[NAME...]",
      .examples = {"holdfast check", "holdfast check --tag quick --base origin/main --out reports"},
      .options = {config_option(),
                  {"tag", "TAG", "run the checks that have this tag", 0, true},
                  base_option(),
                  {"policy-from", "REV", "take the configuration, docs and records from REV"},
                  {"strict", "", "fail on inconclusive checks too"},
                  {"fail-fast", "", "stop at the first regression, or check that fails the gate"},
                  {"measure", "all", "also time the benchmarks whose programs are identical on both sides"},
                  history_option(),
                  sign_option("the report in --out"),
                  label_option(),
                  shard_option()},
      .most_operands = any_number,
      .reports = true,
      .run = run_check};
}

}  // namespace holdfast::cli
