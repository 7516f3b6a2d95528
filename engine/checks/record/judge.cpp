#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>
#include <holdfast/checks/record/rules.hpp>
#include <holdfast/checks/record/verify.hpp>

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
  for (const auto& file : record.run.files) words.insert(words.end(), {"--file", file.path});
  for (const auto& name : record.secrets) words.insert(words.end(), {"--secret", name});
  for (const auto& each : record.normalisers) {
    if (each.name == normalise::drop_name) more.drop.push_back(each.match);
    if (each.name == normalise::unordered_name) more.unordered = true;
  }
  return fmt::format("{}{}{} -- {}", shell_join(words), is_empty(more) ? "" : " ", as_flags(more),
                     shell_join(record.command));
}

class Judge {
 public:
  Judge(const Spec& spec, const Observations& seen)
      : spec_(spec), seen_(seen), record_(seen.record), result_(blank_result(spec.common, kind_name)) {}

  report::Check operator()() {
    for (const auto& each : seen_.runs) result_.runs += ran(each.run.outcome) ? 1 : 0;
    if (seen_.runs.empty() || !ran(seen_.runs.back().run.outcome)) {
      result_.raise(rules::not_run,
                    seen_.runs.empty() ? "nothing was run" : seen_.runs.back().run.outcome.describe());
      return untrusted(seen_.in_checkout && !spec_.common.configured
                           ? "if it has to be built first, give --setup COMMAND"
                           : "run it yourself: " + shell_join(spec_.common.run));
    }
    compare();
    if (result_.verdict == report::Verdict::held && all_dropped(seen_.runs.front().run)) {
      result_.raise(rules::nothing_compared, "every line of the output was dropped");
      return untrusted("narrow the patterns that drop lines");
    }
    note_what_was_ignored();
    note_files_not_written();
    // A check's record is older than the commit that holds it, so these would be on every passing check.
    if (!spec_.common.configured || failed() || spec_.verbose) note_provenance();
    state_facts();
    if (failed()) result_.next = next_step();
    return result_;
  }

 private:
  bool failed() const { return result_.verdict == report::Verdict::broken; }

  report::Check untrusted(const std::string& next) {
    result_.result = "UNTRUSTED";
    result_.summary = result_.findings.back().message;
    result_.next = next;
    return result_;
  }

  bool agree(const Run& left, const Run& right, const std::string& right_sha256) const {
    return left.outcome.describe() == right.outcome.describe() && left.files == right.files &&
           compared_sha256(spec_, left) == right_sha256;
  }

  const Run* first_run_that(auto fits) const {
    const auto found = std::find_if(seen_.runs.begin(), seen_.runs.end(),
                                    [&](const Observed& each) { return fits(each.run); });
    return found == seen_.runs.end() ? nullptr : &found->run;
  }

  void compare() {
    const Run& first = seen_.runs.front().run;
    const auto reproduced = std::count_if(seen_.runs.begin(), seen_.runs.end(), [&](const Observed& each) {
      return agree(each.run, record_.run, seen_.expected_sha256);
    });
    const std::string tally = fmt::format("{} of {} reproduced", reproduced, seen_.runs.size());
    const bool flaky = first_run_that([&](const Run& run) {
                         return !agree(run, first, compared_sha256(spec_, first));
                       }) != nullptr;
    if (flaky) result_.raise(rules::runs_disagree, "the runs disagree among themselves: " + tally);
    std::vector<std::string> changes;
    if (compare_exit()) changes.emplace_back("the exit status");
    for (std::size_t index = 0; index < record_.run.files.size(); ++index) {
      if (compare_file(index)) changes.push_back(record_.run.files[index].path);
    }
    if (compare_output()) changes.emplace_back("the output");

    result_.result = flaky ? "FLAKY" : failed() ? "DIFFERENT" : "REPRODUCED";
    if (flaky) {
      result_.summary = tally;
    } else if (failed()) {
      result_.summary = "changed: " + join_some(changes, 3);
    } else {
      result_.summary = fmt::format(
          "{}, {}{}, {}", first.outcome.describe(), plural(first.output.lines, "line"),
          first.files.empty() ? "" : ", " + plural(first.files.size(), "file"), strength(applied()));
    }
    if (!flaky && seen_.runs.size() > 1) result_.summary += "; " + tally;
  }

  bool compare_exit() {
    const std::string recorded = record_.run.outcome.describe();
    const Run* run = first_run_that([&](const Run& each) { return each.outcome.describe() != recorded; });
    if (run == nullptr) return false;
    result_
        .raise(rules::exit_changed,
               fmt::format("it ended with {}; the record has {}", run->outcome.describe(), recorded))
        .subject = "exit";
    return true;
  }

  bool compare_file(std::size_t index) {
    const File& recorded = record_.run.files[index];
    const Run* run = first_run_that([&](const Run& each) { return each.files.at(index) != recorded; });
    if (run == nullptr) return false;
    const File& now = run->files[index];
    const auto brief = [](const File& file) {
      return fmt::format("{}, sha256 {}", plural(file.bytes, "byte"), file.sha256.substr(0, 12));
    };
    result_
        .raise(rules::file_changed,
               fmt::format("{} {}; the record has {}", now.path,
                           now.sha256.empty() ? "is missing" : "changed to " + brief(now), brief(recorded)))
        .subject = now.path;
    return true;
  }

  bool compare_output() {
    const Run* run = first_run_that(
        [&](const Run& each) { return compared_sha256(spec_, each) != seen_.expected_sha256; });
    if (run == nullptr) return false;
    auto& finding = result_.raise(
        rules::output_changed,
        seen_.difference
            ? fmt::format("the output differs from line {} (- recorded, + now)", seen_.difference->first_line)
            : fmt::format("the output differs ({}; the record has {}), and the recorded text is missing or "
                          "altered, so there is no diff",
                          plural(run->output.lines, "line"), record_.run.output.lines));
    finding.subject = "output";
    if (seen_.difference) finding.detail = seen_.difference->diff;
    return true;
  }

  /// Those that changed the recorded output or a new one.
  std::vector<std::string> applied() const {
    std::vector<std::string> names;
    if (spec_.raw) return names;
    const auto add = [&](const Output& output) {
      for (const auto& name : output.applied) {
        if (std::count(names.begin(), names.end(), name) == 0) names.push_back(name);
      }
    };
    add(record_.run.output);
    for (const auto& each : seen_.runs) add(each.run.output);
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
      if (std::count(names.begin(), names.end(), each.name) == 0) continue;
      finding.detail += fmt::format("{}{}: {}\n", each.name,
                                    each.match.empty() ? "" : " " + shell_quote(each.match), each.reason);
    }
  }

  void note_files_not_written() {
    for (const auto& path : seen_.runs.front().not_written) {
      result_.raise(rules::file_not_written, path + " was not written by the run; it was there before")
          .subject = path;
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
    const std::string& name = spec_.common.name;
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
                 ? fmt::format("{}; if that does not matter, add {} and run: holdfast update {}", cause,
                               as_keys(remedy), shell_quote(name))
                 : fmt::format("{}; if that does not matter: {}", cause, recording_command(record_, remedy));
    }
    if (result_.result == "FLAKY")
      return "find what varies from run to run; recording it again will not help";
    if (spec_.common.configured) return "if the change is meant: holdfast update " + shell_quote(name);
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
  report::Check result_;
};

}  // namespace

report::Check judge(const Spec& spec, const Observations& observations) {
  return Judge(spec, observations)();
}

report::Check refusal(const Spec& spec, const report::Rule& rule, const std::string& message,
                      const std::string& next) {
  report::Check result = blank_result(spec.common, kind_name);
  const auto line_end = std::min(message.find('\n'), message.size());
  result.summary = message.substr(0, line_end);
  result.raise(rule, result.summary).detail = message.substr(std::min(line_end + 1, message.size()));
  result.result = "UNTRUSTED";
  result.next = next;
  return result;
}

}  // namespace holdfast::checks::record
