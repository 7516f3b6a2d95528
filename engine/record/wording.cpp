#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/record/rules.hpp"
#include "engine/record/verify.hpp"

namespace holdfast::checks::record {
namespace {

bool is_empty(const normalise::Choices& filters) { return filters.drop.empty() && !filters.unordered; }

std::string as_flags(const normalise::Choices& filters) {
  std::vector<std::string> words;
  for (const auto& pattern : filters.drop) words.insert(words.end(), {"--drop", pattern});
  if (filters.unordered) words.emplace_back("--unordered");
  return shell_join(words);
}

std::string as_keys(const normalise::Choices& filters) {
  std::vector<std::string> keys;
  if (!filters.drop.empty()) keys.push_back(fmt::format("`drop: ['{}']`", join(filters.drop, "', '")));
  if (filters.unordered) keys.emplace_back("`unordered: true`");
  return join(keys, " and ");
}

/// The command line that would make this record again, with `more` filters.
std::string recording_command(const Record& record, normalise::Choices more) {
  std::vector<std::string> words{"holdfast", "record"};
  for (const auto& path : record.wanted_files()) words.insert(words.end(), {"--file", path});
  for (const auto& name : record.secrets) words.insert(words.end(), {"--secret", name});
  for (const auto& each : record.normalisers) {
    if (each.name == normalise::drop_name) more.drop.push_back(each.match);
    if (each.name == normalise::unordered_name) more.unordered = true;
  }
  return fmt::format("{}{}{} -- {}", shell_join(words), is_empty(more) ? "" : " ", as_flags(more),
                     shell_join(record.command));
}

std::string shown_minute(std::int64_t minute) {
  const std::chrono::sys_time<std::chrono::minutes> time{std::chrono::minutes(minute)};
  return format_timestamp(time).substr(0, 16).replace(10, 1, " ");
}

class Describer {
 public:
  Describer(const Spec& spec, const Observations& seen)
      : spec_(spec),
        seen_(seen),
        record_(seen.record),
        judged_(judge(spec, seen)),
        result_(blank_result(spec.common, kind_name)) {}

  report::CheckResult operator()() {
    for (const auto& each : seen_.runs) result_.runs += ran(each.outcome) ? 1 : 0;
    std::vector<std::string> changes;
    for (const auto& [rule, evidence] : judged_.findings) {
      const auto& text = result_.add(*rule, finding(rule, evidence));
      if (evidence.run != nullptr)
        changes.push_back(rule == &rules::exit_changed     ? "the exit status"
                          : rule == &rules::output_changed ? "the output"
                                                           : text.subject);
    }
    if (judged_.verdict() == report::Verdict::untrusted) return untrusted();
    const Run& first = seen_.runs.front();
    result_.result = judged_.is_flaky ? "FLAKY" : failed() ? "DIFFERENT" : "REPRODUCED";
    result_.summary =
        judged_.is_flaky ? tally()
        : failed()       ? "changed: " + join_some(changes, 3)
                   : fmt::format("{}, {}{}, {}", first.outcome.describe(), plural(first.output.lines, "line"),
                                 first.files.empty() ? "" : ", " + plural(first.files.size(), "file"),
                                 strength(applied()));
    if (!judged_.is_flaky && seen_.runs.size() > 1) result_.summary += "; " + tally();
    note_what_was_ignored();
    if (!failed()) note_files_not_written(files_not_written(first), result_);
    // A check's record is older than the commit that holds it, so these would be on every passing check.
    if (!spec_.common.configured || failed() || spec_.verbose) note_provenance();
    state_facts();
    if (failed()) result_.next = next_step();
    return result_;
  }

 private:
  bool failed() const { return judged_.verdict() == report::Verdict::broken; }
  std::string tally() const {
    return fmt::format("{} of {} reproduced", judged_.reproduced, seen_.runs.size());
  }

  report::CheckResult untrusted() {
    result_.result = "UNTRUSTED";
    result_.summary = result_.findings.back().message;
    result_.next = judged_.gravest()->rule == &rules::nothing_compared ? "narrow the patterns that drop lines"
                   : seen_.in_checkout && !spec_.common.configured
                       ? "if it has to be built first, give --setup COMMAND"
                       : "run it yourself: " + shell_join(spec_.common.run);
    return result_;
  }

  report::Finding finding(const report::Rule* rule, const Evidence& evidence) const {
    if (rule == &rules::not_run)
      return {.message = seen_.runs.empty() ? "nothing was run" : seen_.runs.back().outcome.describe()};
    if (rule == &rules::nothing_compared) return {.message = "every line of the output was dropped"};
    if (rule == &rules::runs_disagree) return {.message = "the runs disagree among themselves: " + tally()};
    const Run& run = *evidence.run;
    if (rule == &rules::exit_changed)
      return {.message = fmt::format("it ended with {}; the record has {}", run.outcome.describe(),
                                     record_.run.outcome.describe()),
              .subject = "exit"};
    if (rule == &rules::file_changed) return file_finding(evidence.file);
    if (evidence.is_other_stream)
      return {.message = "the text is the same, but some of it moved between stdout and stderr",
              .subject = "output"};
    if (evidence.time)
      return {
          .message = fmt::format("a time in the output went from {} to {}, which the clock does not explain",
                                 shown_minute(evidence.time->recorded), shown_minute(evidence.time->now)),
          .subject = "output",
          .next = "if it is no part of the result, leave it out with `drop` or `normalise.add`"};
    if (seen_.difference)
      return {.message = fmt::format("the output differs from line {} (- recorded, + now)",
                                     seen_.difference->first_line),
              .subject = "output",
              .detail = seen_.difference->diff};
    return {.message = fmt::format("the output differs ({}; the record has {}), and the recorded text is "
                                   "missing or altered, so there is no diff",
                                   plural(run.output.lines, "line"), record_.run.output.lines),
            .subject = "output"};
  }

  report::Finding file_finding(const FileChange& change) const {
    const std::string& path = change.path();
    const auto brief = [](const File& file) {
      return fmt::format("{}, sha256 {}", plural(file.bytes, "byte"), file.sha256.substr(0, 12));
    };
    if (const auto text = seen_.file_differences.find(path); text != seen_.file_differences.end())
      return {.message =
                  fmt::format("{} differs from line {} (- recorded, + now)", path, text->second.first_line),
              .subject = path,
              .detail = text->second.diff};
    if (change.recorded == nullptr)
      return {.message = path + " is new; the record has no such file", .subject = path};
    if (change.now != nullptr && *change.now == *change.recorded)
      return {.message = path + " was not written by this run: it is left from an earlier one",
              .subject = path};
    return {.message = fmt::format("{} {}; the record has {}", path,
                                   change.now == nullptr ? "is missing" : "changed to " + brief(*change.now),
                                   brief(*change.recorded)),
            .subject = path};
  }

  /// Those that changed the recorded output or a new one.
  std::vector<std::string> applied() const {
    std::vector<std::string> names;
    if (spec_.raw) return names;
    const auto add = [&](const Output& output) {
      for (const auto& name : output.applied) {
        if (std::ranges::count(names, name) == 0) names.push_back(name);
      }
    };
    add(record_.run.output);
    for (const auto& each : seen_.runs) add(each.output);
    return names;
  }

  void note_what_was_ignored() {
    if (!is_empty(spec_.loosen)) {
      result_.raise(rules::loosened, fmt::format("compared with {}, which the record was not made with",
                                                 as_flags(spec_.loosen)));
    }
    const auto names = applied();
    if (names.empty() || (!failed() && !spec_.verbose)) return;
    auto& finding = result_.raise(rules::ignored, "ignored before comparing: " + join(names, ", "));
    for (const auto& each : record_.normalisers) {
      if (std::ranges::count(names, each.name) == 0) continue;
      finding.detail += fmt::format("{}{}: {}\n", each.name,
                                    each.match.empty() ? "" : " " + shell_quote(each.match), each.reason);
    }
  }

  bool at_other_commit() const {
    return record_.commit() && seen_.git && seen_.git->commit != record_.commit();
  }

  void note_provenance() {
    if (!seen_.in_checkout) {
      if (record_.dirty())
        result_.raise(rules::dirty,
                      "the record was made in a dirty tree, so its commit does not describe what ran");
      if (at_other_commit()) {
        result_.raise(rules::other_commit, fmt::format("recorded at another commit, {}; this is {}",
                                                       short_commit(*record_.commit()), describe(seen_.git)));
      } else if (record_.git && seen_.git && record_.git->diff_sha256 != seen_.git->diff_sha256) {
        result_.raise(rules::other_commit,
                      seen_.git->diff_sha256
                          ? "this tree is dirty, with changes that the recorded one did not have"
                          : "this tree lacks the uncommitted changes that the recorded one had");
      }
    }
    if (describe(record_.machine) != describe(seen_.machine)) {
      result_.raise(rules::other_machine, fmt::format("recorded on another machine ({}); this is {}",
                                                      describe(record_.machine), describe(seen_.machine)));
    }
  }

  void state_facts() {
    result_.facts = {{"record", record_.id},
                     {"recorded", fmt::format("{}, {}", record_.started_at, describe(record_.git))},
                     {"strength", spec_.raw ? "exact (--raw)" : strength(applied())}};
    if (!spec_.key.empty()) result_.facts.push_back({"signed", "by " + spec_.key});
  }

  std::string next_step() const {
    const std::string update = holdfast_command(spec_.common, "update");
    if (spec_.raw && !record_.run.output.applied.empty()) {
      return "--raw also counts what normalisers would ignore; without it: holdfast verify " +
             shell_quote(reference());
    }
    const auto remedy = seen_.difference && !spec_.raw ? seen_.difference->remedy : normalise::Choices();
    if (!is_empty(remedy)) {
      const auto* const cause = remedy.drop.empty() ? "the output differs only in the order of its lines"
                                : remedy.unordered
                                    ? "the output differs only in order and in a build tool's chatter"
                                    : "the output differs only in a build tool's chatter";
      return spec_.common.configured
                 ? fmt::format("{}; if that does not matter, add {} and run: {}", cause, as_keys(remedy),
                               update)
                 : fmt::format("{}; if that does not matter: {}", cause, recording_command(record_, remedy));
    }
    if (judged_.is_flaky) return "find what varies from run to run; recording it again will not help";
    if (spec_.common.configured) return "if the change is meant: " + update;
    if (!seen_.in_checkout && (record_.dirty() ? !record_.patch_sha256.empty() : at_other_commit())) {
      return fmt::format("to run it as it was then: holdfast verify {} --at-commit",
                         shell_quote(reference()));
    }
    if (seen_.in_checkout)
      return "its own commit gives another result: look at what git does not hold (--setup, ignored files, "
             "tools)";
    return "if the change is meant: " + recording_command(record_, {});
  }

  std::string reference() const { return spec_.record.empty() ? record_.id : spec_.record; }

  const Spec& spec_;
  const Observations& seen_;
  const Record& record_;
  Judgement judged_;
  report::CheckResult result_;
};

}  // namespace

report::CheckResult report_on(const Spec& spec, const Observations& seen) { return Describer(spec, seen)(); }

void note_files_not_written(const std::vector<std::string>& paths, report::CheckResult& result) {
  constexpr std::size_t most = 20;
  for (const auto& path : std::span(paths).first(std::min(paths.size(), most)))
    result.add(rules::file_not_written,
               {.message = path + " was not written by the run; it was there before", .subject = path});
}

report::CheckResult refusal(const Spec& spec, const report::Rule& rule, const std::string& message,
                            const std::string& next) {
  report::CheckResult result = untrusted(blank_result(spec.common, kind_name), rule, message);
  result.next = next;
  return result;
}

}  // namespace holdfast::checks::record
