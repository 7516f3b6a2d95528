// A hunt that shards have shared.
#include "engine/testing/hunt/check.hpp"
#include "engine/testing/run/rows.hpp"
#include "engine/testing/run/tally.hpp"

namespace holdfast::checks::flake {

CheckConfig config_of(const report::CheckResult& part, bool configured) {
  return {.name = part.name,
          .place = part.place,
          .description = part.description,
          .run = part.command,
          .strict = part.strict,
          .required = part.required,
          .configured = configured};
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
    read_part(part, [&](JsonReader& reader) {
      if (!tally) reader.key("spec", spec);
      reader.key("seen", seen);
    });
    tally ? tally->merge(seen) : void(tally.emplace(std::move(seen)));
  }
  spec.common = config_of(parts.at(0), spec.common.configured);
  return report_on(spec, tally->take());
}

}  // namespace holdfast::checks::flake
