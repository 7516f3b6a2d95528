// Go's CPU profile. It is read here, since newer toolchains first compile `go tool pprof`, which takes longer
// than an explanation may. The numbers of the fields are those of pprof's profile.proto.
#include <algorithm>
#include <array>

#include <protozero/pbf_reader.hpp>
#include <zlib.h>

#include "engine/base/text.hpp"
#include "engine/profile/profilers/profiler.hpp"

namespace holdfast::checks::bench::profile {
namespace {

/// One message's fields, by number.
struct Message {
  explicit Message(std::string_view bytes) {
    for (protozero::pbf_reader field(bytes.data(), bytes.size()); field.next();) {
      const auto tag = field.tag();
      if (field.wire_type() == protozero::pbf_wire_type::varint) {
        numbers[tag].push_back(field.get_uint64());
      } else if (field.wire_type() == protozero::pbf_wire_type::length_delimited) {
        const auto view = field.get_view();
        parts[tag].emplace_back(view.data(), view.size());
      } else {
        field.skip();
      }
    }
  }

  /// Packed or not.
  std::vector<std::uint64_t> repeated(std::uint32_t tag) {
    auto values = numbers[tag];
    for (const auto packed : parts[tag]) {
      for (const char* at = packed.data(); at != packed.data() + packed.size();)
        values.push_back(protozero::decode_varint(&at, packed.data() + packed.size()));
    }
    return values;
  }
  std::uint64_t number(std::uint32_t tag) { return repeated(tag).empty() ? 0 : repeated(tag).front(); }

  std::map<std::uint32_t, std::vector<std::uint64_t>> numbers;
  std::map<std::uint32_t, std::vector<std::string_view>> parts;
};

std::string gunzipped(const std::string& file) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> stream(gzopen(file.c_str(), "rbe"), gzclose);
  std::string bytes;
  std::array<char, 64 << 10> piece{};
  for (int size = 0;
       bytes.size() < largest_profile && (size = gzread(stream.get(), piece.data(), piece.size())) > 0;)
    bytes.append(piece.data(), static_cast<std::size_t>(size));
  return bytes;
}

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
  Recording recording = read_pprof(gunzipped(file));
  recording.cpu_seconds = cpu.count();
  recording.raw = file;
  return recording;
}

}  // namespace

Recording read_pprof(std::string_view bytes) try {
  enum : std::uint32_t { samples = 2, locations = 4, functions = 5, strings = 6 };
  Message profile(bytes);
  const auto text = [&](std::uint64_t index) { return profile.parts[strings].at(index); };
  std::map<std::uint64_t, Frame> function_frames;
  for (const auto each : profile.parts[functions]) {
    Message function(each);
    function_frames[function.number(1)] = {go_name(text(function.number(2))),
                                           std::string(text(function.number(4)))};
  }
  // A location has a line for each inlined call. Like a sample's locations, they start with the innermost.
  std::map<std::uint64_t, std::vector<Frame>> location_frames;
  for (const auto each : profile.parts[locations]) {
    Message location(each);
    for (const auto entry : location.parts[4]) {
      Message line(entry);
      location_frames[location.number(1)].emplace_back(function_frames[line.number(1)]).line =
          static_cast<int>(line.number(2));
    }
  }
  Recording recording{.has_running_lines = true};
  for (const auto each : profile.parts[samples]) {
    Message sample(each);
    Stack& stack = recording.stacks.emplace_back(Stack{.cost = static_cast<double>(sample.number(2))});
    for (const auto location : sample.repeated(1))
      std::ranges::copy(location_frames[location], std::back_inserter(stack.frames));
    std::ranges::reverse(stack.frames);
    recording.samples += stack.cost;
  }
  return recording;
} catch (const std::exception&) {
  throw Error("the profile is not in pprof's format");
}

/// It takes only 100 samples a second.
Profiler pprof_profiler() { return {"pprof", Runtime::go, "", "", Seconds(4), 1, record_with_pprof}; }

}  // namespace holdfast::checks::bench::profile
