#include <holdfast/checks/flake/flake.hpp>

#include <algorithm>

#include <holdfast/base/text.hpp>
#include <holdfast/stats/rates.hpp>

namespace holdfast::checks::flake {
namespace {

std::vector<Quarantined> read_quarantine(const config::Value& list) {
  std::vector<Quarantined> entries;
  for (const auto& item : list.items()) {
    auto fields = item.fields();
    const auto max_rate = fields["max_rate"];
    const auto& entry =
        entries.emplace_back(Quarantined{.test = fields.require("test").text().value_or(""),
                                         .until = fields.require("until").date().value_or(Date()),
                                         .reason = fields.require("reason").text().value_or(""),
                                         .max_rate = max_rate.fraction(),
                                         .place = item.place()});
    if (entry.max_rate && (*entry.max_rate <= 0 || *entry.max_rate > 1)) {
      max_rate.error("max_rate must be above 0% and at most 100%");
    }
  }
  return entries;
}

void read_runner(Spec& spec, const config::Value& runner) {
  if (!runner.is_map()) {
    spec.runner = runner.choice(preset_names()).value_or("");
    return;
  }
  auto fields = runner.fields();
  const auto select = fields["select"];
  spec.runner_template = Template{fields["report"].texts(), select.texts(), fields["shuffle"].texts()};
  static const Regex placeholder(R"(\{(?:name|class|id|pattern)\})");
  if (select && !placeholder.found_in(join(spec.runner_template->select, " "))) {
    select.error("select must name the tests with {name}, {class}, {id} or {pattern}");
  }
}

void read_runs(Spec& spec, config::Fields& fields) {
  const auto max_rate = fields["max_rate"];
  try {
    spec.runs = planned_runs(fields["runs"].integer(2, most_runs), max_rate.fraction(), spec.runs);
  } catch (const Error& error) {
    max_rate.error(error.what());
  }
}

/// The keys that every kind takes, from a shard's result.
Common common_of(const report::Check& part, bool configured) {
  return {.name = part.name,
          .place = part.place,
          .description = part.description,
          .run = part.command,
          .strict = part.strict,
          .required = part.required,
          .configured = configured};
}

}  // namespace

int planned_runs(std::optional<int> runs, std::optional<double> max_rate, int otherwise) {
  if (!max_rate) return runs.value_or(otherwise);
  if (*max_rate < 1e-6 || *max_rate >= 1)
    throw Error("the rate to rule out must be from 0.0001% to below 100%, such as 5%");
  return std::max(runs.value_or(2), stats::runs_to_bound(*max_rate));
}

report::Check FlakeCheck::run(Context& context) const {
  const Observations seen = collect(spec_, context);
  report::Check result = judge(spec_, seen);
  if (context.shard.count > 1) result.observations = write_part(spec_, seen);
  return result;
}

std::unique_ptr<Check> read(Common common, config::Fields& fields) {
  Spec spec{.common = std::move(common)};
  read_runs(spec, fields);
  read_runner(spec, fields["runner"]);
  const auto jobs = fields["jobs"];
  spec.jobs = jobs.integer(1, most_jobs).value_or(1);
  spec.budget = fields["budget"].duration();
  spec.report = fields["report"].text().value_or("");
  spec.min_tests = fields["min_tests"].integer(1, static_cast<int>(testreports::case_limit)).value_or(0);
  spec.quarantine = read_quarantine(fields["quarantine"]);
  spec.shuffle = fields["shuffle"].boolean();
  spec.keep_logs = fields["keep_logs"].text().value_or("");
  spec.keep_samples = fields["keep_samples"].text().value_or("");
  if (const auto new_tests = fields["new_tests"]) {
    spec.new_test_runs = new_tests.fields().require("runs").integer(1, most_runs).value_or(0);
  }
  if (spec.jobs > 1 && !spec.report.empty()) {
    jobs.error(
        "copies would overwrite each other's report: write it to $HOLDFAST_REPORT, and remove 'report'");
  }
  return std::make_unique<FlakeCheck>(std::move(spec));
}

report::Check pool(const std::vector<report::Check>& parts) {
  auto [spec, first] = *read_part(parts.at(0).observations);
  spec.common = common_of(parts.front(), spec.common.configured);
  first.shard = {};
  Tally tally(std::move(first));
  for (std::size_t index = 1; index < parts.size(); ++index)
    tally.merge(read_part(parts[index].observations)->second);
  return judge(spec, tally.seen());
}

}  // namespace holdfast::checks::flake
