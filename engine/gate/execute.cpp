#include "engine/gate/execute.hpp"

#include <algorithm>
#include <span>

#include "engine/base/text.hpp"
#include "engine/gate/rules.hpp"
#include <holdfast/process/interrupt.hpp>

namespace holdfast::gate {
namespace {

report::CheckResult unfinished(const checks::Check& check, const report::Rule& rule, std::string_view cause) {
  return checks::untrusted(checks::blank_result(check.common(), check.kind()), rule, cause);
}

report::CheckResult attempt(const checks::Check& check, checks::Context& context, sides::ProjectSides& sides,
                            const std::function<report::CheckResult()>& work) {
  try {
    const auto tree = context.tree.commit.empty() ? sides.head(check.common()) : context.tree;
    if (!tree) {
      report::CheckResult result = unfinished(check, rules::setup_failed, tree.error());
      result.summary = "setup failed";
      result.next = "make this succeed: " + shell_join(check.common().setup);
      return result;
    }
    context.tree = *sides.served(*tree, check.common());
    return work ? work() : check.run(context);
  } catch (const std::bad_alloc&) {
    return unfinished(check, rules::check_error, "holdfast ran out of memory");
  } catch (const std::runtime_error& error) {
    return unfinished(check, rules::check_error, error.what());
  }
}

/// Whatever was measured or tested without a sound server says nothing about the code.
report::CheckResult without_server(const checks::Check& check, const std::string& failure,
                                   report::CheckResult seen) {
  report::CheckResult result = unfinished(check, rules::server_failed, failure);
  result.runs = seen.runs;
  result.tests = std::move(seen.tests);
  result.next = "make this keep serving on $HOLDFAST_PORT: " + shell_join(check.common().serve);
  return result;
}

void note_dependencies(const std::vector<sides::ChangedManifest>& manifests, report::CheckResult& result) {
  constexpr std::size_t most_manifests = 5;
  for (const auto& manifest : std::span(manifests).first(std::min(manifests.size(), most_manifests))) {
    std::vector<std::string> packages;
    std::ranges::transform(manifest.packages, std::back_inserter(packages), sides::describe);
    result.add(rules::dependencies_changed, {.message = manifest.path + " changes: " + join_some(packages, 8),
                                             .place = {manifest.path, 1, 1},
                                             .subject = manifest.path});
  }
}

/// What was seen stays in the report, but a verdict on part of the runs must not pass for the real one.
void mark_interrupted(report::CheckResult& result) {
  result.findings.clear();
  result.verdict = report::Verdict::held;
  result.result = "INTERRUPTED";
  result.summary =
      result.raise(rules::interrupted, "interrupted after " + plural(result.runs, "run")).message;
  result.next = "run the same command again";
  for (auto& number : result.numbers) number.verdict.reset();
}

}  // namespace

report::CheckResult skipped(const checks::Check& check, std::string_view word, std::string reason) {
  report::CheckResult result = checks::blank_result(check.common(), check.kind());
  result.skip();
  result.result = word;
  result.summary = std::move(reason);
  return result;
}

report::CheckResult execute(const checks::Check& check, checks::Context& context, sides::ProjectSides& sides,
                            const std::function<report::CheckResult()>& work) {
  if (checks::is_running_already(check.common(), context.tree)) {
    report::CheckResult result =
        skipped(check, "SKIPPED", "it is running already, and has started this command");
    result.raise(rules::nested, result.summary);
    return result;
  }
  checks::learn_secrets(check.common());
  const Seconds start = context.runner.now();
  report::CheckResult result = process::interrupt_signal() == 0
                                   ? attempt(check, context, sides, work)
                                   : checks::blank_result(check.common(), check.kind());
  context.progress.end();
  const auto incidents = sides.end_check();
  if (!incidents.server_failure.empty())
    result = without_server(check, incidents.server_failure, std::move(result));
  if (!incidents.unwatched.empty()) {
    result.raise(rules::sides_unwatched,
                 "whether one side used the other's files was not watched: " + incidents.unwatched);
  }
  if (incidents.has_met_base || (sides.known_base() && result.verdict == report::Verdict::broken))
    note_dependencies(sides.moved_dependencies(), result);
  if (process::interrupt_signal() != 0) mark_interrupted(result);
  result.duration_ms = std::chrono::duration<double, std::milli>(context.runner.now() - start).count();
  return result;
}

report::CheckResult execute_on_change(const checks::Check& check, checks::Context& context,
                                      sides::ProjectSides& sides,
                                      const std::function<report::CheckResult()>& work) {
  const auto& missing = sides.missing_change();
  if (!missing) return execute(check, context, sides, work);
  report::CheckResult result = unfinished(check, rules::change_missing, missing->cause);
  result.next = missing->remedy;
  return result;
}

report::CheckResult finished(report::CheckResult result, const checks::CheckConfig& common) {
  if (common.configured && result.verdict > report::Verdict::held && result.next.empty())
    result.next = "see it again with: " + checks::holdfast_command(common, "check");
  // Steps are worded in many places, and each spells its command as a shell takes it.
  static const Regex named(R"((?:^|[`:] ?)(holdfast (?:[^`']|'[^']*')+))");
  const auto match = named.find(result.next);
  const auto command =
      match.empty() ? std::nullopt : checks::simple_command(process::shell(std::string(match[1])));
  if (command) result.next_argv = command->words;
  return result;
}

}  // namespace holdfast::gate
