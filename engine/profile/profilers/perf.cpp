// Linux's perf, on its software clock and in user space, which needs neither counters nor privileges.
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/profile/profilers/profiler.hpp"

namespace holdfast::checks::bench::profile {
namespace {

constexpr int usual_frequency = 999;

Recording record_at(int frequency, const Take& take) {
  const std::string data = take.folder / "perf.data";
  // Optimised code has no frame pointers, so each sample takes a copy of the stack to unwind later.
  const Words start{"perf",
                    "record",
                    "--event=cpu-clock:u",
                    "--freq=" + std::to_string(frequency),
                    "--call-graph=dwarf",
                    "--no-buildid-cache",
                    "--max-size=200M",
                    "--output=" + data};
  Words probe = start;
  probe.emplace_back("true");
  try {
    take.build.run({.argv = probe});
  } catch (const Error&) {
    throw Error(
        "perf may not record here: set the sysctl kernel.perf_event_paranoid to 2, and install the perf of "
        "this kernel");
  }
  Invocation invocation = take.run.invocation;
  invocation.argv.insert(invocation.argv.begin(), "--");
  invocation.argv.insert(invocation.argv.begin(), start.begin(), start.end());
  const Seconds cpu = take.build.run(invocation).outcome.cpu;
  const auto script =
      take.build.run({.argv = {"perf", "script", "--input=" + data, "--no-inline", "--fields=ip,sym,dso"}});
  Recording recording = read_perf_script(script.out, take.top);
  // Two sides' samples for each second must compare, whichever frequency each had.
  recording.cpu_seconds = cpu.count() * frequency / usual_frequency;
  recording.raw = data;
  return recording;
}

/// A frequency that suits a program of some milliseconds would fill the disk for one of some seconds.
Recording record_with_perf(const Take& take) {
  Recording recording = record_at(usual_frequency, take);
  return recording.samples < 200 ? record_at(20 * usual_frequency, take) : recording;
}

}  // namespace

Recording read_perf_script(std::string_view text, const std::filesystem::path& top) {
  static const Regex frame_line(R"(^\s*[0-9a-f]+ (.*?) \(([/\[].*)\)$)");
  std::map<std::string, double> counts;
  const std::string samples = std::string(text) + "\n\n";
  for (std::size_t at = 0, end = 0; (end = samples.find("\n\n", at)) != std::string::npos; at = end + 2)
    ++counts[std::string(trim(std::string_view(samples).substr(at, end - at)))];
  counts.erase("");

  Recording recording{.has_symbols_only = true};
  for (const auto& [sample, count] : counts) {
    Stack& stack = recording.stacks.emplace_back(Stack{.cost = count});
    for (const auto line : split_lines(sample)) {
      const auto match = frame_line.find(line);
      if (match.empty()) throw Error("perf printed a line that is no frame: " + shorten(line, 200));
      stack.frames.push_back({.name = symbol_name(match[1]), .in_library = is_foreign_object(match[2], top)});
    }
    std::ranges::reverse(stack.frames);
    recording.samples += count;
  }
  return recording;
}

Profiler perf_profiler() {
  return {"perf", Runtime::native,  "perf", "perf (linux-perf or linux-tools)", Seconds(1.5),
          1,      record_with_perf, true};
}

}  // namespace holdfast::checks::bench::profile
