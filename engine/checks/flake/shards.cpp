// A shard's observations as JSON, and the pooling of them. Only `merge` reads it, so it is in compact rows.
#include "engine/base/serialise.hpp"
#include "engine/checks/flake/check.hpp"
#include "engine/checks/flake/tally.hpp"

namespace holdfast::checks::flake {

/// In rows, a field needs no name.
void fields(auto& io, auto&... field) { (io.key("field", field), ...); }

void keys(auto& io, Is<RunSet> auto& x) {
  fields(io, x.count, x.first, x.last, x.odd, x.first_seed, x.fingerprint);
}
void keys(auto& io, Is<Occurrence> auto& x) { fields(io, x.runs, x.message, x.detail); }
void keys(auto& io, Is<Quarantined> auto& x) { fields(io, x.test, x.until, x.reason, x.max_rate, x.place); }
void keys(auto& io, Is<Spec> auto& x) {
  fields(io, x.common.configured, x.runs, x.jobs, x.budget, x.quarantine);
}

void keys(auto& io, Is<TestTally> auto& x) {
  fields(io, x.name.id, x.position, x.passed, x.failed, x.skipped, x.present, x.present_in_green, x.failing,
         x.failures, x.history, x.place, x.crashed);
  // 0.1 wrote neither.
  io.sparse("throughSubtests", x.through_subtests);
  io.sparse("repeated", x.repeated);
}

void keys(auto& io, Is<Observations> auto& x) {
  // The pooled whole is no shard, so what is read here is dropped.
  std::vector<int> shard{x.shard.index, x.shard.count};
  fields(io, x.runs, x.extra_runs, x.reported, x.green, x.failing, x.unreported, x.statuses, x.unaccounted,
         x.problems, x.tests, x.today, x.seed, shard, x.runner, x.shuffled, x.new_tests, x.stale_reports);
}

std::string write_part(const Spec& spec, const Observations& seen) {
  JsonWriter writer(JsonLayout::rows);
  writer.key("spec", spec);
  writer.key("seen", seen);
  return dump_json(writer.take(), -1);
}

report::CheckResult pool(const std::vector<report::CheckResult>& parts) {
  Spec spec;
  std::optional<Tally> tally;
  for (const auto& part : parts) {
    Observations seen;
    try {
      const Json json = *parse_json(part.observations);
      JsonReader reader(json, JsonLayout::rows);
      if (!tally) reader.key("spec", spec);
      reader.key("seen", seen);
    } catch (const JsonMismatch& mismatch) {
      throw Error("a shard's observations are damaged: " + mismatch.describe());
    }
    tally ? tally->merge(seen) : void(tally.emplace(std::move(seen)));
  }
  const report::CheckResult& first = parts.at(0);
  spec.common = {.name = first.name,
                 .place = first.place,
                 .description = first.description,
                 .run = first.command,
                 .strict = first.strict,
                 .required = first.required,
                 .configured = spec.common.configured};
  return report_on(spec, tally->seen());
}

}  // namespace holdfast::checks::flake
