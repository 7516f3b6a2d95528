#pragma once
// holdfast as a library: run something, analyse what was seen, and format the report. These are the steps
// that the commands take. `analyse` is a pure function. What cannot be done at all throws a
// holdfast::Error.

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/flake/spec.hpp>
#include <holdfast/checks/record/spec.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast {

using Argv = std::vector<std::string>;
using RepeatOptions = checks::bench::Spec;
using HuntOptions = checks::flake::Spec;
using RecordOptions = checks::record::Spec;

struct StoredRecord {
  std::filesystem::path path{};  ///< of its JSON file
};

/// What some runs of a command showed.
class Runs {
 public:
  explicit Runs(std::function<report::Report()> judge) : judge_(std::move(judge)) {}
  friend report::Report analyse(const Runs& runs);

 private:
  std::function<report::Report()> judge_;
};

Runs run_repeatedly(const Argv& command, RepeatOptions options = {},
                    const std::filesystem::path& folder = ".");
Runs hunt(const Argv& command, HuntOptions options = {}, const std::filesystem::path& folder = ".");
/// Stores the record under `folder`/.holdfast.
StoredRecord record(const Argv& command, RecordOptions options = {},
                    const std::filesystem::path& folder = ".");
/// Runs the record's own command, without asking.
Runs verify(const StoredRecord& stored, int times = 1, const std::filesystem::path& folder = ".");

/// A report of one check. report::exit_code() gives the gate's exit code for it.
report::Report analyse(const Runs& runs);

/// `format` is "terminal", "json", or the name of a report flag such as "junit" or "html".
std::string format_report(const report::Report& report, std::string_view format = "terminal");

}  // namespace holdfast
