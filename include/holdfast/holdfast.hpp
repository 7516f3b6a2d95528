#pragma once
// holdfast as a library: run something, analyse what was seen, and format the report. These are the steps
// that the commands take. Each `analyse` is a pure function. What cannot be done at all throws a
// holdfast::Error.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <holdfast/checks/bench/observations.hpp>
#include <holdfast/checks/bench/spec.hpp>
#include <holdfast/checks/flake/observations.hpp>
#include <holdfast/checks/flake/spec.hpp>
#include <holdfast/checks/record/observations.hpp>
#include <holdfast/checks/record/spec.hpp>
#include <holdfast/checks/record/stored.hpp>
#include <holdfast/report/model.hpp>

namespace holdfast {

using Argv = std::vector<std::string>;
using RepeatOptions = checks::bench::Spec;
using HuntOptions = checks::flake::Spec;
using RecordOptions = checks::record::Spec;
using StoredRecord = checks::record::Stored;

template <typename Spec, typename Observations>
struct Runs {
  Spec spec;
  Observations seen;
  report::Report blank;  ///< where and on what they ran
};

using RepeatRuns = Runs<RepeatOptions, checks::bench::Observations>;
using HuntRuns = Runs<HuntOptions, checks::flake::Observations>;
using VerifyRuns = Runs<RecordOptions, checks::record::Observations>;

RepeatRuns run_repeatedly(const Argv& command, RepeatOptions options = {},
                          const std::filesystem::path& folder = ".");
HuntRuns hunt(const Argv& command, HuntOptions options = {}, const std::filesystem::path& folder = ".");
/// Stores the record under `folder`/.holdfast. checks::record::load() reads one back.
StoredRecord record(const Argv& command, RecordOptions options = {},
                    const std::filesystem::path& folder = ".");
/// Runs the record's own command, without asking.
VerifyRuns verify(const StoredRecord& stored, int times = 1, const std::filesystem::path& folder = ".");

/// A report of one check. report::exit_code() gives the gate's exit code for it.
report::Report analyse(const RepeatRuns& runs);
report::Report analyse(const HuntRuns& runs);
report::Report analyse(const VerifyRuns& runs);

/// `format` is "terminal", "json", or the name of a report flag such as "junit" or "html".
std::string format_report(const report::Report& report, std::string_view format = "terminal");

}  // namespace holdfast
