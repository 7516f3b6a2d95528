#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/digest/sha256.hpp"
#include "engine/process/system.hpp"
#include "engine/record/capture.hpp"
#include "engine/record/check.hpp"
#include "engine/record/verify.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace holdfast::checks::record {
namespace {

using report::Verdict;
using testing::finding;
using testing::Scripted;

/// A project whose command gives these replies in turn: the first when it is recorded.
struct Project {
  explicit Project(const std::vector<Scripted>& replies)
      : host([replies](const process::Command&, int call) {
          return replies.at(static_cast<std::size_t>(call));
        }) {
    host.context.tree.root = folder.path();
    spec.times = static_cast<int>(replies.size()) - 1;
  }
  report::CheckResult record_and_verify() {
    const Stored stored = make(host.context, spec).stored;
    return report_on(spec, collect(host.context, spec, *load(stored.path)));
  }

  store::TemporaryFolder folder{process::scratch_folder()};
  testing::ScriptedHost host;
  Spec spec{.common = {.name = "totals", .run = {"report"}}};
};

report::CheckResult verified(const std::vector<Scripted>& replies) {
  return Project(replies).record_and_verify();
}

std::string numbered_lines(int count) {
  std::string text;
  for (int line = 1; line <= count; ++line)
    text += fmt::format("row {} of the table that the command prints\n", line);
  return text;
}

std::string diff_of(const std::string& before, const std::string& after) {
  const auto result = verified({{before}, {after}});
  REQUIRE(finding(result, "output-changed") != nullptr);
  return finding(result, "output-changed")->detail;
}

TEST_CASE("the same result is reproduced, even a failure", "[record]") {
  const auto result = verified({{"3 failed in 0.2s\n", 1}, {"3 failed in 0.9s\n", 1}});
  CHECK(result.result == "REPRODUCED");
  CHECK(result.verdict == Verdict::held);
}

TEST_CASE("another output, stream or ending is different", "[record]") {
  const Scripted recorded{.out = "a\n", .code = 9, .err = "b\n"};
  const auto [reply, rule] = GENERATE(table<Scripted, std::string>({
      {{.out = "a\n", .code = 9, .err = "c\n"}, "output-changed"},
      {{.out = "b\n", .code = 9, .err = "a\n"}, "output-changed"},
      {{.out = "a\n", .code = 0, .err = "b\n"}, "exit-changed"},
      {{.out = "a\n", .code = 9, .err = "b\n", .ending = process::Ending::signalled}, "exit-changed"},
      {{.out = "a\n", .err = "b\n", .ending = process::Ending::timed_out}, "exit-changed"},
  }));
  const auto result = verified({recorded, reply});
  CHECK(result.result == "DIFFERENT");
  CHECK(result.verdict == Verdict::broken);
  CHECK(finding(result, rule) != nullptr);
}

TEST_CASE("runs are flaky only when they disagree among themselves", "[record]") {
  const auto flaky = verified({{"a"}, {"a"}, {"b"}, {"a"}});
  CHECK(flaky.result == "FLAKY");
  CHECK(flaky.summary == "2 of 3 reproduced");
  CHECK(flaky.verdict == Verdict::broken);
  CHECK(verified({{"a"}, {"b"}, {"c"}}).summary == "0 of 2 reproduced");
  CHECK(verified({{"a"}, {"b"}, {"b"}}).result == "DIFFERENT");
  CHECK(verified({{"a"}, {"a"}, {"a"}}).result == "REPRODUCED");
}

TEST_CASE("a run that did not end by itself is no record and no verdict", "[record]") {
  const Scripted unsound{.ending = GENERATE(process::Ending::not_started, process::Ending::flooded)};
  CHECK(verified({{""}, unsound}).verdict == Verdict::untrusted);
  Project project({unsound});
  CHECK_THROWS_AS(make(project.host.context, project.spec), Error);
  CHECK(store::glob_files(project.folder.path(), "**").empty());
  CHECK(project.host.runner.commands.front().output_limit == output_limit);
}

TEST_CASE("a dropped line of stderr does not take stdout's unfinished line with it", "[record]") {
  Project project({{.out = "total 4", .err = "noise\n"}, {.out = "total 5", .err = "noise\n"}});
  project.spec.normalise.drop = {"noise"};
  CHECK(project.record_and_verify().result == "DIFFERENT");
}

TEST_CASE("a check reads another tree's record through the policy", "[record]") {
  Project project({{"a\n"}, {"b\n"}});
  project.spec.record = "records/totals.json";
  const RecordCheck check(project.spec);
  CHECK(check.update(project.host.context, {}).result == "RECORDED");
  project.host.context.tree = {.root = "/elsewhere", .commit = "abc"};
  CHECK(finding(check.run(project.host.context), "record-missing") != nullptr);

  project.host.context.policy.read_file = [&](const std::string& path) {
    const auto file = project.folder.path() / path;
    return std::filesystem::exists(file) ? std::optional(store::read_file(file, 1 << 20)) : std::nullopt;
  };
  const auto result = check.run(project.host.context);
  CHECK(contains(finding(result, "output-changed")->detail, "-a\n+b\n"));
  CHECK(project.host.runner.commands.back().cwd == "/elsewhere");
}

TEST_CASE("output of many batches has the digests of the whole", "[record]") {
  const std::string out = numbered_lines(60'000) + "pid 7\n";
  Project project({{.out = out, .err = "pid 8\n" + out}});
  const Output output = make(project.host.context, project.spec).stored.record.run.output;
  CHECK(output.lines == 120'003);
  CHECK(output.raw_sha256 == digest::sha256(out + "pid 8\n" + out));
  CHECK(output.normalised_sha256 == digest::sha256(normalise::text(out + "pid 8\n" + out)));
}

TEST_CASE("a diff far into a long output shows the change and nothing else", "[record]") {
  const std::string text = numbered_lines(70'000);
  const auto diff = diff_of(text, replace_all(text, "row 9000 ", "new\nrow 9000 "));
  CHECK(diff.starts_with("@@ -8997,6 +8997,7 @@\n row 8997 "));
  CHECK(contains(diff, "\n+new\n"));
  CHECK(split_lines(diff).size() == 9);
  CHECK(contains(diff, "not shown"));
}

TEST_CASE("a diff shows the place in a long line, and characters that do not print", "[record]") {
  const std::string padding(5000, 'x');
  CHECK(contains(diff_of(padding + " 41 " + padding, padding + " 42 " + padding), "x 42 x"));
  CHECK(contains(diff_of("a\n", "a\rb\n"), "+a\\rb"));
  CHECK(contains(diff_of("a\n", "a"), "No newline"));
  CHECK(contains(diff_of("", "a\n"), "+a"));
}

TEST_CASE("a flag is suggested only where it would help", "[record]") {
  CHECK(contains(verified({{"a\nb\n"}, {"b\na\n"}}).next, "--unordered"));
  CHECK(contains(verified({{"   Compiling a\nok\n"}, {"ok\n"}}).next, "--drop"));
  CHECK(verified({{"a\nb\n"}, {"b\nc\n"}}).next == "if the change is meant: holdfast record -- report");
  CHECK_FALSE(contains(verified({{"   Compiling a\nok\n"}, {"bad\n"}}).next, "--drop"));
}

TEST_CASE("any changed character that matters makes a record damaged", "[record]") {
  Project project({{"pid 1\n"}});
  const Record record = make(project.host.context, project.spec).stored.record;
  const std::string json = to_json(record);
  CHECK(from_json("\xEF\xBB\xBF" + replace_all(json, "\n", "\r\n\t"))->canonical == record.canonical);
  for (std::size_t at = 0; at < json.size(); at += 7) {
    std::string changed = json;
    changed[at] = changed[at] == '1' ? '2' : '1';
    INFO(changed);
    REQUIRE_FALSE(from_json(changed));
  }
  for (const char* other : {"", "[]", "3", "{}", R"({"schema":1,"id":null})"}) CHECK_FALSE(from_json(other));
  CHECK(contains(from_json(R"({"schema":2,"id":""})").error(), "newer release"));
}

}  // namespace
}  // namespace holdfast::checks::record
