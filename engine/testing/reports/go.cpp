// The events of `go test -json`, as `go doc test2json` describes them.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "engine/base/json.hpp"
#include "engine/base/text.hpp"
#include "engine/testing/reports/formats.hpp"
#include <holdfast/base/regex.hpp>

namespace holdfast::testreports {
namespace {

std::string field(const Json& event, const char* key) {
  const auto found = event.find(key);
  return found != event.end() && found->is_string() ? found->get<std::string>() : std::string();
}

/// The result that a test's own output gives it: "pass", "fail", "skip" or nothing. The converter misses such
/// a line when it follows output that has no line end.
std::string printed_result(std::string_view output, std::string_view name) {
  const auto at = output.rfind(fmt::format(": {} (", name));
  if (at == std::string_view::npos || at < 8 || output.substr(at - 8, 4) != "--- ") return "";
  const std::string word = lower(output.substr(at - 4, 4));
  return is_any(word, "pass", "fail", "skip") ? word : "";
}

bool holds_only_framing(std::string_view output) {
  return std::ranges::all_of(split_lines(output),
                             [](auto line) { return starts_with_any(trim(line), "=== ", "--- "); });
}

class GoEvents {
 public:
  void take(std::string_view line) {
    // Another program's unfinished line may come before an event.
    if (const auto at = line.find("{\"Time\":"); at != std::string_view::npos && !line.starts_with('{'))
      line.remove_prefix(at);
    if (!line.starts_with('{')) {
      // Before Go 1.24 a failed build is plain text among the events.
      if (line.starts_with("FAIL\t") && line.ends_with(" failed]")) {
        report_.stray_failures.push_back("the build failed: " + std::string(line.substr(5)));
      }
      return;
    }
    const auto event = parse_json(line);
    if (!event || !event->is_object()) return;
    const std::string action = field(*event, "Action");
    const std::string test = field(*event, "Test");
    if (action == "build-fail") {
      report_.stray_failures.push_back("the build failed: " + field(*event, "ImportPath"));
    } else if (!test.empty()) {
      const std::size_t known = report_.cases.size();
      take_test(field(*event, "Package"), test, action, field(*event, "Output"));
      if (const auto time = event->find("Elapsed");
          time != event->end() && time->is_number() && report_.cases.size() > known)
        report_.cases.back().seconds = time->get<double>();
    } else if (event->contains("Package")) {
      take_package(field(*event, "Package"), action, *event);
    }
  }

  Report finish() {
    for (auto& [name, package] : packages_) {
      if (fail_running(name, package)) continue;
      if (!package.crash.empty()) blame_crash(name, package);
      if (package.open) {
        report_.defects.push_back(
            {Flaw::cut_off, fmt::format("the report is cut off: {} has no result", name)});
      }
    }
    return std::move(report_);
  }

 private:
  struct Package {
    std::map<std::string, std::string> running{};  ///< each test's output so far
    std::string crash{};
    std::set<std::string> with_failed_subtest{};
    bool has_failed_test = false;
    bool printed_pass = false;  ///< which the test program does after its last test
    bool open = false;
  };

  void add(const std::string& package, const std::string& name, std::string_view action,
           std::string_view output) {
    enforce_limits(report_.cases.size() + 1, 0);
    Case& test =
        report_.cases.emplace_back(Case{.id = nested("", package.empty() ? name : package + "." + name),
                                        .name = name,
                                        .group = package,
                                        .repeatable = true});
    (action == "pass" ? test.passed : action == "skip" ? test.skipped : test.failed) = 1;
    if (test.failed == 0) return;
    describe_failure(test, "", output);
    auto& parents = packages_[package].with_failed_subtest;
    test.through_subtests = parents.erase(name) > 0 && holds_only_framing(output);
    if (test.through_subtests) test.message = "a subtest failed";
    for (auto at = name.find('/'); at != std::string::npos; at = name.find('/', at + 1))
      parents.insert(name.substr(0, at));
    if (contains(output, "\npanic: ")) report_.stray_failures.push_back(name + " crashed: " + test.message);
  }

  void take_test(const std::string& package_name, const std::string& name, const std::string& action,
                 const std::string& output) {
    Package& package = packages_[package_name];
    package.open = !package_name.empty();
    if (action == "run") {
      package.running.try_emplace(name);
      enforce_limits(package.running.size(), 0);
    } else if (action == "output") {
      const auto test = package.running.find(name);
      test != package.running.end() ? void(test->second += output) : watch_for_crash(package, output);
    } else if (is_any(action, "pass", "fail", "skip")) {
      const std::string& printed = package.running[name];
      const bool failed = action == "fail" || printed_result(printed, name) == "fail";
      add(package_name, name, failed ? "fail" : action, printed);
      package.running.erase(name);
      package.has_failed_test |= failed;
    }
  }

  /// TestMain or a goroutine may crash after a test has got its result.
  static void watch_for_crash(Package& package, std::string_view output) {
    if (package.crash.empty() && starts_with_any(output, "panic: ", "fatal error: ", "signal: "))
      package.crash = shorten(trim(output), 200);
  }

  void blame_crash(const std::string& name, const Package& package) {
    report_.stray_failures.push_back(fmt::format(
        "{} crashed: {}", name.empty() ? "the test program" : "the package " + name, package.crash));
  }

  /// Gives their results to the tests that ended without an event.
  void settle_running(const std::string& package_name, Package& package, bool passed) {
    // Subtests sort after their parents, and end before them.
    const std::vector running(package.running.rbegin(), package.running.rend());
    package.running.clear();
    for (const auto& [name, output] : running) {
      // A benchmark starts and never gets a result of its own.
      if (passed && name.starts_with("Benchmark")) continue;
      std::string result = printed_result(output, name);
      if (result.empty() && passed && package.printed_pass) result = "pass";
      result.empty() ? void(package.running.emplace(name, output)) : add(package_name, name, result, output);
      package.has_failed_test |= result == "fail";
    }
  }

  void take_package(const std::string& name, const std::string& action, const Json& event) {
    Package& package = packages_[name];
    if (action == "output") {
      const std::string output = field(event, "Output");
      watch_for_crash(package, output);
      package.printed_pass |= trim(output) == "PASS";
      const auto idle = idle_run(output, "");
      if (idle && idle->flaw == Flaw::cached) report_.defects.push_back(*idle);
    } else if (is_any(action, "pass", "fail", "skip")) {
      settle_running(name, package, action == "pass");
      const bool unfinished = fail_running(name, package);
      if (action == "fail" && !unfinished && !package.crash.empty()) {
        blame_crash(name, package);
      } else if (action == "fail" && !unfinished && !package.has_failed_test &&
                 !event.contains("FailedBuild")) {
        report_.stray_failures.push_back(fmt::format("the package {} failed outside its tests", name));
      }
      packages_.erase(name);
    }
  }

  /// Fails the tests that started and never ended, and says whether there were any.
  bool fail_running(const std::string& package_name, const Package& package) {
    for (const auto& [name, output] : package.running) add(package_name, name, "fail", output);
    if (package.running.empty()) return false;
    report_.stray_failures.push_back(package.running.begin()->first + " started and never finished");
    return true;
  }

  Report report_;
  std::map<std::string, Package> packages_;
};

}  // namespace

std::optional<Report> read_go(std::string_view text) {
  static const Regex event(
      R"re((?m)^\{.*(?:"Action".*"(?:Package|ImportPath|Test)"|"(?:Package|ImportPath|Test)".*"Action"))re");
  if (!contains(text, "\"Action\"") || !event.found_in(text)) return std::nullopt;
  GoEvents events;
  for_each_line(text, [&](std::string_view line) {
    events.take(line);
    return true;
  });
  return events.finish();
}

}  // namespace holdfast::testreports
