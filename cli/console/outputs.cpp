#include "cli/console/outputs.hpp"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/process/console.hpp"
#include "engine/process/system.hpp"
#include "engine/report/json.hpp"
#include "engine/report/terminal/terminal.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/store/files.hpp"

namespace holdfast::cli {
namespace {

std::string annotation_style(const Arguments& arguments) {
  if (auto chosen = arguments.text("annotations")) {
    if (*chosen == "github" || *chosen == "gitlab" || *chosen == "none") return *chosen;
    throw Error(fmt::format("--annotations: expected github, gitlab or none, not '{}'", *chosen));
  }
  if (process::environment_value("GITHUB_ACTIONS") == "true") return "github";
  return process::environment_value("GITLAB_CI") == "true" ? "gitlab" : "none";
}

}  // namespace

std::vector<Option> report_options() {
  std::vector<Option> options{{"seed", "N", "replay the seeds and the order of an earlier run"},
                              {"verbose", "", "print the full report", 'v'},
                              {"json", "", "print the JSON report instead"},
                              {"out", "DIR", "write report.json and every format below into DIR"}};
  for (const auto& format : writers::formats())
    options.push_back({.name = std::string(format.flag), .value = "PATH", .help = std::string(format.help)});
  options.push_back(
      {"annotations", "github|gitlab|none", "annotate the log for this CI service (default: detected)"});
  return options;
}

// GitHub finds ##[ anywhere in a line. In JSON it can only stand in a string, where an escape means the same.
void print_json(std::string_view json) { print(replace_all(json, "##[", "#\\u0023[")); }

void annotate_problems(const Arguments& arguments, const config::Invalid& invalid) {
  if (annotation_style(arguments) != "github") return;
  report::Report report;
  report::CheckResult& check = report.checks.emplace_back();
  check.name = "configuration";
  for (const auto& problem : invalid.problems()) {
    check.findings.push_back({.rule = "invalid",
                              .level = report::Level::error,
                              .message = problem.message,
                              .place = problem.place});
  }
  report::mask_secrets(report);
  print_error(writers::github_annotations(report));
}

Outputs::Outputs(const Arguments& arguments)
    : command_(arguments.command),
      annotations_(annotation_style(arguments)),
      json_(arguments.has("json")),
      verbose_(arguments.has("verbose")) {
  const auto add = [&](const std::filesystem::path& path, auto render) {
    if (path.empty()) throw Error("a report's path is empty");
    const auto absolute = std::filesystem::absolute(path).lexically_normal();
    for (const auto& file : files_) {
      if (file.path == absolute && file.render != render && !absolute.native().starts_with("/dev/")) {
        throw Error(fmt::format("two reports would be written to {}", path.string()));
      }
    }
    store::require_writable(path);
    files_.push_back({absolute, render});
  };
  const std::optional<std::filesystem::path> folder = arguments.text("out");
  if (folder) add(*folder / "report.json", report::to_json);
  for (const auto& format : writers::formats()) {
    if (folder) add(*folder / format.file_name, format.render);
    if (const auto path = arguments.text(std::string(format.flag))) add(*path, format.render);
  }
}

std::vector<std::filesystem::path> Outputs::paths() const {
  // The shell makes the file of `> report.json` before holdfast looks at the tree.
  auto paths = redirected_streams();
  for (const auto& file : files_) paths.push_back(file.path);
  return paths;
}

void Outputs::withdraw_earlier(const std::vector<std::string>& inputs) const {
  namespace fs = std::filesystem;
  static constexpr report::Rule no_verdict{"no-verdict", report::Effect::untrusted,
                                           "holdfast ended before it had a verdict."};
  report::Report pending{.version = std::string(version()),
                         .command = command_,
                         .verdict = report::Verdict::untrusted,
                         .complete = false,
                         .machine = process::this_machine(),
                         .checks = {{.name = "holdfast", .kind = "merge", .result = "UNTRUSTED"}}};
  report::CheckResult& check = pending.checks.front();
  check.summary =
      check.raise(no_verdict, "holdfast is still running, or ended before it had a verdict").message;
  check.next = "read the job's log";
  for (const auto& file : files_) {
    std::error_code ignored;
    const auto real = fs::canonical(file.path, ignored);
    const auto holds_it = [&](const std::string& input) {
      return store::is_inside(real, fs::canonical(input, ignored));
    };
    if (file.path.native().starts_with("/dev/") || !fs::is_regular_file(real, ignored) ||
        std::ranges::any_of(inputs, holds_it))
      continue;
    try {
      store::write_file(file.path, file.render(pending));
    } catch (const Error&) {
      // Only this one is ever read for a verdict.
      if (file.render == report::to_json) fs::remove(real);
    }
  }
}

int Outputs::finish(const report::Report& report) const {
  const auto titled = report::with_titles(report);
  const report::Report& shown = titled ? *titled : report;
  // Files first: a reader of stdout that stalls must not hold them back.
  bool delivered = true;
  for (const auto& file : files_) {
    try {
      store::write_file(file.path, file.render(file.render == report::to_json ? report : shown));
    } catch (const Error& error) {
      print_error(fmt::format("holdfast: {}\n", error.what()));
      delivered = false;
    }
  }
  // GitHub reads commands from stderr too, which leaves stdout to the JSON.
  if (annotations_ == "github") (json_ ? print_error : print)(writers::github_annotations(shown));
  if (json_) {
    print_json(report::to_json(report));
  } else {
    print(writers::terminal(shown, {.colour = stdout_is_colour(),
                                    .verbose = verbose_,
                                    .sections = annotations_ == "gitlab",
                                    .unix_time = std::time(nullptr)}));
  }
  const int code = report::exit_code(report);
  return code == 0 && !delivered ? 3 : code;
}

}  // namespace holdfast::cli
