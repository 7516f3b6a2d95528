// Go's CPU profile. It is read here, since newer toolchains first compile `go tool pprof`, which takes longer
// than an explanation may. The numbers of the fields are those of pprof's profile.proto.
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/checks/bench/profile/profilers/profiler.hpp"
#include "engine/store/files.hpp"

namespace holdfast::checks::bench::profile {
namespace {

/// A protocol buffer whose fields are all varints or have a length.
class Message {
 public:
  explicit Message(std::string_view bytes) {
    while (!bytes.empty()) {
      const auto key = take_varint(bytes);
      const auto start = bytes;
      const auto value = take_varint(bytes);
      const bool has_length = key % 8 == 2;
      if (has_length ? value > bytes.size() : key % 8 != 0) throw damaged();
      fields_[key / 8].push_back(has_length ? bytes.substr(0, value)
                                            : start.substr(0, start.size() - bytes.size()));
      bytes.remove_prefix(has_length ? value : 0);
    }
  }

  const std::vector<std::string_view>& all(std::uint64_t field) { return fields_[field]; }
  /// Packed or not.
  std::vector<std::uint64_t> numbers(std::uint64_t field) {
    std::vector<std::uint64_t> values;
    for (auto bytes : all(field)) {
      while (!bytes.empty()) values.push_back(take_varint(bytes));
    }
    return values;
  }
  std::uint64_t number(std::uint64_t field) { return numbers(field).empty() ? 0 : numbers(field).front(); }
  static Error damaged() { return Error{"the profile is not in pprof's format"}; }

 private:
  static std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes.front());
      bytes.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw damaged();
  }

  std::map<std::uint64_t, std::vector<std::string_view>> fields_;
};

/// "mux.Route.Match" for "example.org/mux.(*Route).Match.func1".
std::string go_name(std::string_view symbol) {
  static const Regex noise(R"(\[.*\]|[(*)]|(?:[.-](?:func|gowrap|deferwrap|range)?\d+|-fm)+$)");
  const std::string name = noise.replace_all(symbol, "");
  return name.substr(name.rfind('/') + 1);
}

Recording record_with_pprof(const Take& take) {
  const std::string file = take.folder / "cpu.pprof";
  Invocation invocation = take.run.invocation;
  invocation.argv.push_back("-test.cpuprofile=" + file);
  const Seconds cpu = take.build.run(invocation).outcome.cpu;
  take.build.run({.argv = {"sh", "-c", R"(gzip -dc <"$0" >"$0.pb")", file}});
  Recording recording = read_pprof(store::read_file(file + ".pb", largest_profile));
  recording.cpu_seconds = cpu.count();
  recording.raw = file;
  return recording;
}

}  // namespace

Recording read_pprof(std::string_view bytes) {
  enum : std::uint64_t { samples = 2, locations = 4, functions = 5, strings = 6 };
  Message profile(bytes);
  const auto text = [&](std::uint64_t index) {
    if (index >= profile.all(strings).size()) throw Message::damaged();
    return profile.all(strings)[index];
  };
  std::map<std::uint64_t, Frame> function_frames;
  for (const auto each : profile.all(functions)) {
    Message function(each);
    function_frames[function.number(1)] = {go_name(text(function.number(2))),
                                           std::string(text(function.number(4)))};
  }
  // A location has a line for each inlined call. Like a sample's locations, they start with the innermost.
  std::map<std::uint64_t, std::vector<Frame>> location_frames;
  for (const auto each : profile.all(locations)) {
    Message location(each);
    for (const auto entry : location.all(4)) {
      Message line(entry);
      location_frames[location.number(1)].emplace_back(function_frames[line.number(1)]).line =
          static_cast<int>(line.number(2));
    }
  }
  Recording recording{.has_running_lines = true};
  for (const auto each : profile.all(samples)) {
    Message sample(each);
    Stack& stack = recording.stacks.emplace_back(Stack{.cost = static_cast<double>(sample.number(2))});
    for (const auto location : sample.numbers(1))
      std::ranges::copy(location_frames[location], std::back_inserter(stack.frames));
    std::ranges::reverse(stack.frames);
    recording.samples += stack.cost;
  }
  return recording;
}

/// It takes only 100 samples a second.
Profiler pprof_profiler() { return {"pprof", Runtime::go, "gzip", "gzip", Seconds(4), 1, record_with_pprof}; }

}  // namespace holdfast::checks::bench::profile
