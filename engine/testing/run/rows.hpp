#pragma once
// Observations as compact rows, in which a shard hands them to `merge`. 0.1 wrote none of the sparse fields.

#include "engine/base/serialise.hpp"
#include "engine/testing/run/observations.hpp"
#include <holdfast/checks/flake/spec.hpp>

namespace holdfast::checks::flake {

/// In rows, a field needs no name.
void fields(auto& io, auto&... field) { (io.key("field", field), ...); }

void keys(auto& io, Is<RunSet> auto& x) {
  fields(io, x.count, x.first, x.last, x.odd, x.first_seed, x.fingerprint);
}
void keys(auto& io, Is<Occurrence> auto& x) { fields(io, x.runs, x.message, x.detail); }
void keys(auto& io, Is<Quarantined> auto& x) {
  fields(io, x.test, x.until, x.reason, x.max_rate, x.place);
  io.sparse("owner", x.owner);
  io.sparse("ticket", x.ticket);
  io.sparse("mute", x.mute);
}
void keys(auto& io, Is<Spec> auto& x) {
  fields(io, x.common.configured, x.runs, x.jobs, x.budget, x.quarantine);
}

void keys(auto& io, Is<TestTally> auto& x) {
  fields(io, x.name.id, x.position, x.passed, x.failed, x.skipped, x.present, x.present_in_green, x.failing,
         x.failures, x.history, x.place, x.crashed);

  io.sparse("throughSubtests", x.through_subtests);
  io.sparse("repeated", x.repeated);
  io.sparse("failsSecondRun", x.fails_second_run);
}

void keys(auto& io, Is<Observations> auto& x) {
  // The pooled whole is no shard, so what is read here is dropped.
  std::vector<int> shard{x.shard.index, x.shard.count};
  fields(io, x.runs, x.extra_runs, x.reported, x.green, x.failing, x.unreported, x.statuses, x.unaccounted,
         x.problems, x.tests, x.today, x.seed, shard, x.runner, x.shuffled, x.new_tests, x.stale_reports);
  io.sparse("stoppedEarly", x.stopped_early);
}

/// A shard's observations, with all of `spec` that judging needs.
std::string write_rows(const auto& spec, const auto& seen) {
  JsonWriter writer(JsonLayout::rows);
  writer.key("spec", spec);
  writer.key("seen", seen);
  return dump_json(writer.take(), -1);
}

/// Each shard's observations. The first also gives `spec`, of which `common` is a part. Throws an Error if
/// any is damaged.
template <typename Seen>
std::vector<Seen> read_rows(const std::vector<report::CheckResult>& parts, auto& spec, CheckConfig& common) {
  std::vector<Seen> shares;
  try {
    for (const auto& part : parts) {
      const Json json = *parse_json(part.observations);
      JsonReader reader(json, JsonLayout::rows);
      if (shares.empty()) reader.key("spec", spec);
      reader.key("seen", shares.emplace_back());
    }
  } catch (const JsonMismatch& mismatch) {
    throw Error("a shard's observations are damaged: " + mismatch.describe());
  }
  const report::CheckResult& first = parts.at(0);
  common = {.name = first.name,
            .place = first.place,
            .description = first.description,
            .run = first.command,
            .strict = first.strict,
            .required = first.required,
            .configured = common.configured};
  return shares;
}

}  // namespace holdfast::checks::flake
