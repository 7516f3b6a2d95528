#include "engine/bench/measure/collect.hpp"
#include "engine/bench/report/wording.hpp"
#include "engine/gate/execute.hpp"
#include "engine/gate/host.hpp"
#include "engine/record/capture.hpp"
#include "engine/record/verify.hpp"
#include "engine/report/json.hpp"
#include "engine/report/terminal/terminal.hpp"
#include "engine/report/writers/formats.hpp"
#include "engine/testing/hunt/check.hpp"
#include <holdfast/holdfast.hpp>

namespace holdfast {
namespace {

/// A host in which `common` is ready to run `command`.
struct Prepared {
  Prepared(const std::filesystem::path& folder, const std::string& name, const Argv& command,
           checks::CheckConfig& common)
      : host(folder, silence, {}) {
    checks::learn_secrets(common);
    common.run = command;
    if (common.name.empty()) common.name = name;
    if (common.place.file.empty()) common.place = host.config_for(name, command).place;
    host.context().tree = *host.sides().served(*host.sides().head(common), common);
  }

  checks::Progress silence;
  gate::Host host;
};

/// Each kind's `report_on` is found through the namespace of its arguments.
template <typename Spec, typename Observations>
Runs runs_of(Spec spec, Observations seen, report::Report blank) {
  return Runs([spec = std::move(spec), seen = std::move(seen), blank = std::move(blank)] {
    report::Report report = blank;
    report.checks.push_back(gate::finished(report_on(spec, seen), spec.common));
    report.verdict = report::overall_verdict(report.checks);
    report::mask_secrets(report);
    return report;
  });
}

}  // namespace

Runs run_repeatedly(const Argv& command, RepeatOptions options, const std::filesystem::path& folder) {
  if (options.runs < 2)
    throw Error("one run cannot show whether a number repeats: `runs` must be at least 2");
  Prepared prepared(folder, "repeat", command, options.common);
  return runs_of(options, collect(options, prepared.host.context()), prepared.host.report("repeat", {}));
}

Runs hunt(const Argv& command, HuntOptions options, const std::filesystem::path& folder) {
  if (options.runs < 2) throw Error("one run cannot show a flake: `runs` must be at least 2");
  Prepared prepared(folder, "hunt", command, options.common);
  return runs_of(options, collect(options, prepared.host.context()), prepared.host.report("hunt", {}));
}

StoredRecord record(const Argv& command, RecordOptions options, const std::filesystem::path& folder) {
  Prepared prepared(folder, "record", command, options.common);
  return {make(prepared.host.context(), options).stored.path};
}

Runs verify(const StoredRecord& record, int times, const std::filesystem::path& folder) {
  if (times < 1) throw Error("`times` must be at least 1");
  const auto stored = *checks::record::load(record.path);
  RecordOptions options = checks::record::spec_of(stored.record, {});
  options.times = times;
  Prepared prepared(folder, "verify", stored.record.command, options.common);
  return runs_of(options, collect(prepared.host.context(), options, stored),
                 prepared.host.report("verify", {}));
}

report::Report analyse(const Runs& runs) { return runs.judge_(); }

std::string format_report(const report::Report& report, std::string_view format) {
  if (format == "json") return report::to_json(report);
  if (const auto titled = report::with_titles(report)) return format_report(*titled, format);
  if (format == "terminal") return writers::terminal(report, {});
  for (const auto& each : writers::formats()) {
    if (each.flag == format) return each.render(report);
  }
  throw Error(std::string("there is no report format named ").append(format));
}

}  // namespace holdfast
