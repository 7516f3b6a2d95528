#include "engine/digest/sha256.hpp"
#include "engine/process/secrets.hpp"
#include "engine/process/system.hpp"
#include "engine/record/verify.hpp"

namespace holdfast::checks::record {

namespace fs = std::filesystem;

Spec spec_of(const Record& record, CheckConfig common) {
  common.run = record.command;
  common.cwd = record.cwd == "." ? "" : record.cwd;
  if (!common.timeout) common.timeout = record.timeout;
  common.secrets.insert(common.secrets.end(), record.secrets.begin(), record.secrets.end());
  return {.common = std::move(common)};
}

Observations collect(Context& context, const Spec& spec, const Stored& stored, const Echo& echo) {
  const Record& record = stored.record;
  Observations seen{.record = record,
                    .expected_sha256 = compared_sha256(spec, record.run),
                    .git = context.origin.git,
                    .in_checkout = !context.tree.commit.empty(),
                    .machine = process::this_machine()};
  const store::TemporaryFolder scratch(process::scratch_folder());
  normalise::Set set = spec.raw ? normalise::Set() : record.normalisers;
  std::optional<fs::path> expected_text;
  if (const auto filters = normalise::line_filters(spec.loosen); !filters.empty() && !spec.raw) {
    const auto recorded = normalised_text(stored, scratch.path());
    if (!recorded) {
      throw Error(
          "--drop and --unordered need the record's output, which is missing or altered; record again with "
          "them instead");
    }
    expected_text = scratch.path() / "loosened";
    write_normalised(*recorded, filters, *expected_text);
    seen.expected_sha256 = digest::sha256_file(*expected_text);
    set.insert(set.end(), filters.begin(), filters.end());
  }
  const fs::path root = fs::weakly_canonical(context.tree.root);
  Wanted wanted = wanted_by(record, spec, root);
  for (const auto& name :
       record.run.output.stderr_sha256.empty() ? spec.common.secrets : std::vector<std::string>{}) {
    const auto own = spec.common.env.find(name);
    const std::string value =
        own != spec.common.env.end() ? own->second : process::environment_value(name).value_or("");
    for (const auto& text : process::value_and_lines(value, 4)) wanted.masked.add({text});
  }

  bool differed = false;
  if (!echo.out) context.progress.begin(spec.common.name, spec.times);
  std::optional<store::PendingFile> text;
  for (int number = 1; number <= spec.times && (seen.runs.empty() || ran(seen.runs.back().outcome));
       ++number) {
    const Copies copies{.normalised = differed ? nullptr : &text.emplace(scratch.path()), .echo = echo};
    const Run& made = seen.runs.emplace_back(observe(context, spec.common, set, wanted, copies));
    if (!echo.out && spec.times > 1) context.progress.advance(number);
    if (ran(made.outcome) && seen.file_differences.empty())
      seen.file_differences = text_differences(stored, made, root);
    if (!ran(made.outcome) || differed || compared_sha256(spec, made) == seen.expected_sha256) continue;
    differed = true;
    if (!expected_text) {
      expected_text = spec.raw ? stored_text(stored, raw_suffix, seen.expected_sha256, scratch.path())
                               : normalised_text(stored, scratch.path());
    }
    if (expected_text) seen.difference = difference(*expected_text, text->readable_path());
  }
  if (!echo.out) context.progress.end();
  return seen;
}

}  // namespace holdfast::checks::record
