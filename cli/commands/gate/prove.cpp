#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "cli/commands/record/signing.hpp"
#include "cli/commands/testing/suite.hpp"
#include "cli/session.hpp"
#include "engine/base/text.hpp"
#include "engine/bench/check.hpp"
#include "engine/testing/step/check.hpp"

namespace holdfast::cli {
namespace {

using report::ClaimKind;

checks::Claim claim_of(const Arguments& arguments, bool has_command) {
  const auto& operands = arguments.operands;
  constexpr std::array kinds{ClaimKind::faster, ClaimKind::fix, ClaimKind::stable};
  const auto* const kind =
      std::ranges::find(kinds, operands.front(), [](ClaimKind each) { return name_of(each); });
  if (kind == kinds.end())
    throw Error(fmt::format("unknown claim '{}'. The claims are faster, fix and stable", operands.front()));
  if (!has_command && operands.size() < 2) throw Error("name a check, or give a command after --");
  checks::Claim claim{*kind,
                      {operands.begin() + (has_command ? 1 : 2), operands.end()},
                      arguments.fraction("by"),
                      arguments.duration("budget"),
                      arguments.texts("overlay")};
  if (*kind == ClaimKind::stable && claim.subjects.size() != 1)
    throw Error("name the one test that is no longer flaky");
  if (*kind == ClaimKind::faster && claim.subjects.size() > 1)
    throw Error("name the numbers by one glob, in quotes");
  if (claim.by && (*kind != ClaimKind::faster || *claim.by <= 0 || *claim.by >= 1))
    throw Error("--by goes with `prove faster`, and must be above 0% and below 100%");
  return claim;
}

std::unique_ptr<checks::Check> check_for(const checks::Claim& claim, checks::CheckConfig common) {
  if (claim.kind != ClaimKind::faster) return std::make_unique<checks::step::TestCheck>(std::move(common));
  return std::make_unique<checks::bench::BenchCheck>(checks::bench::Spec{.common = std::move(common)});
}

int run_prove(const Arguments& arguments) {
  const auto argv = suite_command(arguments);
  const checks::Claim claim = claim_of(arguments, !argv.empty());
  for (const char* option : {"setup", "harness", "timeout", "report", "runner"}) {
    if (argv.empty() && arguments.has(option))
      throw Error(fmt::format("--{0} goes with a command; a check has its own '{0}'", option));
  }
  const ReportSigner signer(arguments);
  const gate::Project project =
      argv.empty() ? load_project(arguments) : gate::Project{.root = std::filesystem::current_path()};
  Session session(arguments, project.root, signer.paths());
  const auto own = argv.empty() ? nullptr : check_for(claim, session.config_for("prove", argv));
  if (own) arguments.read(own->keys());
  const checks::Check& check = own ? *own : project.named(arguments.operands[1]);
  const auto prove = check.traits().prove[claim.kind];
  if (!prove) {
    throw Error(fmt::format("`prove {}` needs a check that runs {}, and '{}' does not", name_of(claim.kind),
                            claim.kind == ClaimKind::faster ? "benchmarks" : "tests", check.common().name));
  }
  if (!session.sides().base_commit()) throw Error(session.sides().base_commit().error());
  report::CheckResult result = session.run_on_change(check, [&] { return prove(session.context(), claim); });
  result.required = true;
  if (!result.claim) result.claim = {claim.kind, join(claim.subjects, ", ")};
  report::Report report = session.report(std::move(result));
  return signer.sign(report, project, session.finish(report));
}

}  // namespace

Command prove_command() {
  const auto keys = checks::bench::BenchCheck().keys();
  return {
      .name = "prove",
      .summary = "check that a change is faster, fixes a bug or ends a flake",
      .usage =
          "faster|fix|stable CHECK [NUMBER | TEST...] | faster|fix|stable [NUMBER | TEST...] -- COMMAND...",
      .examples = {"holdfast prove faster speed 'BM_parse*' --by 20%", "holdfast prove fix -- npm test",
                   "holdfast prove stable tests test_refresh"},
      .options = with_suite_options(
          {base_option(),
           config_option(),
           {"by", "P", "how much faster, at least (default: the check's threshold, or 5%)"},
           {"budget", "TIME", "how long to measure, or to look for the flake (default 5m)"},
           {"overlay", "PATH", "give the base head's copy of this too", 0, true},
           option_for(keys, "setup"),
           option_for(keys, "harness"),
           sign_option("the report in --out"),
           label_option()}),
      .least_operands = 1,
      .most_operands = any_number,
      .takes_argv = true,
      .reports = true,
      .run = run_prove};
}

}  // namespace holdfast::cli
