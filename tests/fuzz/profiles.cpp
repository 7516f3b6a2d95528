// Every profiler's reader. Each may refuse the input, but only with an Error.
#include "engine/profile/profilers/profiler.hpp"
#include "invariants.hpp"

using namespace holdfast;
using namespace holdfast::checks::bench::profile;

namespace {

void require_sound_or_refused(const auto& read) {
  Recording recording;
  try {
    read(recording);
  } catch (const Error& error) {
    INVARIANT(!std::string_view(error.what()).empty());
    return;
  }
  double total = 0;
  for (const auto& stack : recording.stacks) {
    INVARIANT(std::isfinite(stack.cost) && stack.cost >= 0);
    total += stack.cost;
  }
  // Shares of the time are shares of the samples, so each sample is in exactly one stack.
  if (recording.clock != Clock::instructions) INVARIANT(total == recording.samples);
  for (const auto& call : recording.calls) INVARIANT(std::isfinite(call.count));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto text = fuzz::as_text(data, size);
  require_sound_or_refused([&](Recording& recording) {
    recording.clock = Clock::instructions;
    read_callgrind(text, "/project", recording);
  });
  require_sound_or_refused([&](Recording& recording) { recording = read_perf_script(text, "/project"); });
  require_sound_or_refused([&](Recording& recording) { recording = read_pprof(text); });
  require_sound_or_refused([&](Recording& recording) { read_cpuprofile(text, recording); });
  return 0;
}
