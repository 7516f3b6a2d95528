#include "cli/bench_options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <holdfast/base/text.hpp>

namespace holdfast::cli {

std::vector<Option> with_bench_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{.name = "warmup",
        .value = "N",
        .help = "runs that are made first and not measured (default 1)",
        .letter = 'w'},
       {.name = "ignore",
        .value = "REGEX",
        .help = "only count the numbers whose names match",
        .letter = 'i',
        .repeatable = true},
       {.name = "from",
        .value = "REGEX",
        .help = "start reading at the first line that matches",
        .letter = 'f'},
       {.name = "drop",
        .value = "REGEX",
        .help = "remove the lines that match",
        .letter = 'd',
        .repeatable = true},
       {.name = "format", .value = "NAME", .help = "the harness whose output this is (default: recognised)"},
       {.name = "decimal-mark", .value = "MARK", .help = "point or comma (default: what the output shows)"},
       {.name = "report",
        .value = "GLOB",
        .help = "read the numbers from these files, which each run writes"},
       {.name = "timeout", .value = "TIME", .help = "the longest that one run may take"},
       {.name = "cwd", .value = "DIR", .help = "the folder to run in", .letter = 'C'}});
  return own;
}

checks::bench::Spec bench_spec(const Arguments& arguments) {
  checks::bench::Spec spec;
  spec.runs = arguments.integer("runs", 2, checks::bench::most_runs).value_or(spec.runs);
  spec.warmup = arguments.integer("warmup", 0, checks::bench::most_runs).value_or(spec.warmup);
  spec.ignore = arguments.regexes("ignore");
  spec.report = arguments.text("report").value_or("");
  spec.reading = {.drop = arguments.regexes("drop"), .format = arguments.text("format").value_or("")};
  if (arguments.has("from")) spec.reading.from = arguments.regexes("from").front();
  if (const auto mark = arguments.text("decimal-mark")) {
    if (*mark != "point" && *mark != "comma")
      throw Error(fmt::format("--decimal-mark: expected point or comma, not '{}'", *mark));
    spec.reading.decimal_mark = *mark == "comma" ? numbers::DecimalMark::comma : numbers::DecimalMark::point;
  }
  const auto formats = numbers::format_names();
  if (arguments.has("format") && std::count(formats.begin(), formats.end(), spec.reading.format) == 0) {
    throw Error(fmt::format("--format: unknown format '{}'. The formats are: {}", spec.reading.format,
                            join(formats, ", ")));
  }
  return spec;
}

}  // namespace holdfast::cli
