#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "engine/profile/profilers/profiler.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::checks::bench;
using namespace holdfast::checks::bench::profile;

namespace {

using Folded = std::map<std::string, double>;

Folded folded(const Recording& recording) {
  Folded costs;
  for (const auto& stack : recording.stacks) {
    std::vector<std::string> names;
    names.reserve(stack.frames.size());
    for (const auto& frame : stack.frames)
      names.push_back(frame.name + (frame.in_library ? "*"
                                    : frame.line > 0 ? ":" + std::to_string(frame.line)
                                                     : ""));
    costs[join(names, " ")] += stack.cost;
  }
  return costs;
}

constexpr std::string_view callgrind_dump = R"(version: 1
positions: line
events: Ir

ob=(1) /project/bench
fl=(1) /project/a.cc
fn=(1) main
10 5
cfn=(2) int work<int>(int)
calls=2 20
+2 40
cob=(2) /usr/lib/libc.so.6
cfi=(2) ???
cfn=(3) memcpy
calls=1 0
-1 30

fn=(2)
20 30
cob=(2)
cfi=(2)
cfn=(3)
calls=2 0
* 10

ob=(2)
fl=(2)
fn=(3)
0 40
)";

std::string field(char number, std::string_view bytes) {
  return std::string{static_cast<char>(number * 8 + 2), static_cast<char>(bytes.size())}.append(bytes);
}

/// One sample, seen 3 times, at a location where function 2 is inlined into function 1.
std::string pprof_bytes() {
  return field(2, field(1, "\x01") + field(2, "\x03\x64")) +
         field(4, "\x08\x01" + field(4, "\x08\x02\x10\x07") + field(4, "\x08\x01\x10\x09")) +
         field(5, "\x08\x01\x10\x01\x20\x03") + field(5, "\x08\x02\x10\x02\x20\x03") + field(6, "") +
         field(6, "example.org/a/lib.(*Table[...]).Get.func1") + field(6, "lib.hash") +
         field(6, "/project/a.go");
}

}  // namespace

TEST_CASE("a symbol's name is the same for each instance, overload and copy of a function", "[profile]") {
  const std::vector<std::pair<std::string, std::string>> names{
      {"std::pair<char const*, long> lib::scan<char*>(char const*, long)", "lib::scan"},
      {"lib::(anonymous namespace)::Table<int, (Mode)1>::find(int) const [clone .isra.0]",
       "lib::Table::find"},
      {"lib::spell[abi:cxx11](int)'2", "lib::spell"},
      {"lib::sort(int)::{lambda(int)#1}::operator()(int) const", "lib::sort"},
      {"bool lib::operator< <int>(Key<int> const&)", "lib::operator<"},
      {"lib::Key::operator<<(int)", "lib::Key::operator<<"},
      {"lib::Key::operator()", "lib::Key::operator()"},
      {"operator new(unsigned long)", "operator new"},
      {"scan.part.0.cold", "scan"},
      {"__memcpy_avx_unaligned_erms", "memcpy"},
      {"clock_gettime@@GLIBC_2.17", "clock_gettime"},
      {"<lib::Table<K> as core::ops::Index<K>>::index", "lib::Table::index"},
      {"lib::parse::{{closure}}::h0123456789abcdef", "lib::parse"},
      {"0x0000000000001ab7", ""},
      {"[unknown]", ""}};
  for (const auto& [symbol, name] : names) CHECK(symbol_name(symbol) == name);
}

TEST_CASE("each profiler's output becomes stacks", "[profile]") {
  Recording counted;
  read_callgrind(callgrind_dump, "/project", counted);
  CHECK(folded(counted) == Folded{{"main:10", 5},
                                  {"main:12 work:20", 30},
                                  {"main:11 memcpy*", 30},
                                  {"main:12 work:20 memcpy*", 10}});
  CHECK(counted.calls.size() == 3);

  const std::string sample =
      "\n\t 1a memcpy (/usr/lib/libc.so.6)\n\t 2b lib::work<int> (/project/my (1)/bench)\n\n";
  CHECK(folded(read_perf_script(sample + sample, "/project")) == Folded{{"lib::work memcpy*", 2}});
  CHECK(folded(read_pprof(pprof_bytes())) == Folded{{"lib.Table.Get:9 lib.hash:7", 3}});

  Recording sampled;
  read_cpuprofile(R"json({"samples": [2, 2, 3], "nodes": [{"id": 1, "children": [2, 3]},
      {"id": 2, "callFrame": {"functionName": "get size", "url": "/project/a.js", "lineNumber": 4}},
      {"id": 3, "callFrame": {"functionName": "(idle)", "url": "", "lineNumber": -1}}]})json",
                  sampled);
  CHECK(folded(sampled) == Folded{{"size:5", 2}, {"", 1}});
  CHECK(sampled.stacks.back().waits);
}

TEST_CASE("a damaged profile is read or refused, and never more", "[profile]") {
  Recording unused;
  CHECK_THROWS_AS(read_callgrind("Segmentation fault", "/project", unused), Error);
  CHECK_THROWS_AS(read_perf_script("no frame", "/project"), Error);
  CHECK_THROWS_AS(read_cpuprofile("{}", unused), Error);
  Random random(3);
  int refused = 0;
  for (int round = 0; round < 400; ++round) {
    std::string text = round % 2 == 0 ? pprof_bytes() : std::string(callgrind_dump);
    text[random.below(text.size())] = static_cast<char>(random.below(256));
    text.resize(text.size() - random.below(20));
    try {
      round % 2 == 0 ? void(read_pprof(text)) : read_callgrind(text, "/project", unused);
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 50);
}

TEST_CASE("unfolding a call graph keeps its total, whatever its cycles", "[profile]") {
  Random random(5);
  for (int round = 0; round < 50; ++round) {
    CallGraph graph;
    double total = 0;
    const auto size = 2 + random.below(8);
    for (std::size_t index = 0; index < size; ++index) {
      auto& function = graph.functions.emplace_back();
      total += function.own_costs.emplace_back(Frame{std::to_string(index)}, random.below(100)).second;
      for (int edge = 0; edge < 3 && index > 0; ++edge) {
        const auto caller = random.below(edge == 0 ? index : size);
        function.callers.push_back(
            {caller, {std::to_string(caller)}, static_cast<double>(random.below(100)), 1});
      }
    }
    Recording recording;
    unfold(graph, recording);
    for (const auto& stack : recording.stacks) {
      total -= stack.cost;
      CHECK(stack.frames.front().name == "0");
    }
    CHECK(std::abs(total) < 1e-6);
  }
}

TEST_CASE("a command's profiler follows from its interpreter", "[profile]") {
  CHECK(runtime_of({"build/bench"}, "/") == Runtime::native);
  CHECK(runtime_of({"sh", "-c", "cd bench && .venv/bin/python3.12 run.py"}, "/") == Runtime::python);
  CHECK(runtime_of({"npm", "run", "bench"}, "/") == Runtime::node);
  CHECK_FALSE(runtime_of({"java", "-jar", "bench.jar"}, "/"));
}
