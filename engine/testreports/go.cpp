// The events of `go test -json`, as `go doc test2json` describes them.
#include <map>

#include <fmt/format.h>

#include <holdfast/base/json.hpp>
#include <holdfast/base/text.hpp>
#include <holdfast/testreports/formats.hpp>

namespace holdfast::testreports {
namespace {

std::string field(const Json& event, const char* key) {
  const auto found = event.find(key);
  return found != event.end() && found->is_string() ? found->get<std::string>() : std::string();
}

class GoEvents {
 public:
  void take(std::string_view line) {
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
      take_test(field(*event, "Package"), test, action, field(*event, "Output"));
    } else if (event->contains("Package")) {
      take_package(field(*event, "Package"), action, *event);
    }
  }

  Report finish() {
    for (auto& [name, package] : packages_) {
      if (!fail_running(name, package) && package.open) {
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
    bool has_failed_test = false;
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
      if (const auto test = package.running.find(name); test != package.running.end()) test->second += output;
    } else if (action == "pass" || action == "fail" || action == "skip") {
      add(package_name, name, action, package.running[name]);
      package.running.erase(name);
      package.has_failed_test |= action == "fail";
    }
  }

  void take_package(const std::string& name, const std::string& action, const Json& event) {
    Package& package = packages_[name];
    if (action == "output") {
      const std::string output = field(event, "Output");
      // TestMain may crash after a test has already failed the package.
      for (const auto* crash : {"panic: ", "fatal error: ", "signal: "}) {
        if (output.starts_with(crash) && package.crash.empty()) package.crash = shorten(trim(output), 200);
      }
      const auto idle = idle_run(output, "");
      if (idle && idle->flaw == Flaw::cached) report_.defects.push_back(*idle);
    } else if (action == "pass" || action == "fail" || action == "skip") {
      // A benchmark starts and never gets a result of its own.
      if (action == "pass")
        std::erase_if(package.running, [](const auto& test) { return test.first.starts_with("Benchmark"); });
      const bool unfinished = fail_running(name, package);
      if (action == "fail" && !unfinished && !package.crash.empty()) {
        report_.stray_failures.push_back(fmt::format("the package {} crashed: {}", name, package.crash));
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

bool looks_like_go(std::string_view text) {
  bool found = false;
  if (!contains(text, "\"Action\"")) return false;
  for_each_line(text, [&](std::string_view line) {
    found = line.starts_with('{') && contains(line, "\"Action\"") &&
            (contains(line, "\"Package\"") || contains(line, "\"ImportPath\"") || contains(line, "\"Test\""));
    return !found;
  });
  return found;
}

Report read_go(std::string_view text) {
  GoEvents events;
  for_each_line(text, [&](std::string_view line) {
    events.take(line);
    return true;
  });
  return events.finish();
}

}  // namespace holdfast::testreports
