#include "engine/record/normalise/normalise.hpp"

#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

namespace holdfast::normalise {
namespace {

const Surroundings here{.work_dir = "/srv/repo/app", .repository = "/srv/repo", .temp_dir = "/scratch/t"};

/// What version 1 of each normaliser makes of a line. Stored records depend on these: never change a row.
const std::vector<std::pair<std::string, std::string>> masked{
    {"\x1b[1;32mok\x1b[0m\x1b[K\x1b(B", "ok"},
    {"a\r\r", "a"},
    {"/srv/repo/app/a.c:3 -I/srv/repo/lib in /srv/repo/app.",
     "<work-dir>/a.c:3 -I<repository>/lib in <work-dir>."},
    {"/srv/repo/app/tmp/kept", "<work-dir>/tmp/kept"},
    {"wrote /tmp/tmp.Xa81/out.csv, /scratch/t/x9.", "wrote <temp>/out.csv, <temp>."},
    {"'/tmp/pytest-of-a/pytest-12/test_x0'", "'<temp>/test_x0'"},
    {"2027-03-01T09:30:00.123+01:00 up", "<timestamp> up"},
    {"2027-03-01 09:30:00,123 INFO 2027/03/01 09:30:00", "<timestamp> INFO <timestamp>"},
    {"2027-03-01 09:30:00,120,7", "<timestamp>,120,7"},
    {"   Start at  09:30:00", "   Start at  <timestamp>"},
    {"pid 12 exited, PPID=3 \"pid\": 4 workerPid: 5",
     "pid <pid> exited, PPID=<pid> \"pid\": <pid> workerPid: <pid>"},
    {"==812== ERROR (node:77) x", "==<pid>== ERROR (node:<pid>) x"},
    {"[INFO] Total time:  01:02 min", "[INFO] Total time: <duration>"},
    {"[INFO] Total time:  1.2 s", "[INFO] Total time: <duration>"},
    {"Passed: 3, Duration: < 1 ms - a.dll", "Passed: 3, Duration: <duration> - a.dll"},
    {"Passed: 3, Duration: 12 ms - a.dll", "Passed: 3, Duration: <duration> - a.dll"},
    {"thread 'main' (4411) panicked", "thread 'main' (<pid>) panicked"},
    {"Randomness seeded to: 3022624766", "Randomness seeded to: <seed>"},
    {"Using --randomly-seed=856699136", "Using --randomly-seed=<seed>"},
    {"orders with a seed of 4242 .", "orders with a seed of <seed> ."},
    {R"(<property name="random-seed" value="17"/>)", R"(<property name="random-seed" value="<seed>"/>)"},
    {"<A at 0x7f4...3c0> and <B at 0x7f43e0...", "<A at <address>> and <B at <address>..."},
    {"-test.shuffle 1700000000", "-test.shuffle <seed>"},
    {"0x7ffd5e8c1a2c 0x000055d0c0a01234 0xc000012345", "<address> <address> <address>"},
    {"<A object at 0x10a2b3c40>", "<A object at <address>>"},
    {"8-byte object <10-20 30-40 C0-55 00-00>", "8-byte object <<address>>"},
    {"[       OK ] A.b (9 ms)", "[       OK ] A.b (<duration>)"},
    {"[==========] 6 tests ran. (10 ms total)", "[==========] 6 tests ran. (<duration> total)"},
    {"1/6 Test #1: in 5s ....   Passed   10.01 sec", "1/6 Test #1: in 5s ....   Passed <duration>"},
    {"2/6 Test #2: b ....***Timeout 100.01 sec", "2/6 Test #2: b ....***Timeout <duration>"},
    {"1/2 parser      OK       0.01s", "1/2 parser      OK <duration>"},
    {"Total Test time (real) =   0.03 sec", "Total Test time (real) = <duration>"},
    {"unit    =   0.02 sec*proc (2 tests)", "unit    = <duration>*proc (2 tests)"},
    {"  ✔ waits (100ms) (13.38ms)", "  ✔ waits (100ms)"},
    {"﹣ later (0.2ms) # SKIP", "﹣ later # SKIP"},
    {"  ✓ adds (5 ms)", "  ✓ adds"},
    {" ✓ a.test.ts (2 tests) 3ms", " ✓ a.test.ts (2 tests)"},
    {"PASS ./a.test.js (5.1 s)", "PASS ./a.test.js"},
    {"Time:        1.2 s, estimated 2 s", "Time: <duration>"},
    {"   Duration  312ms (transform 20ms, tests 3ms)", "   Duration <duration>"},
    {"  2 passing (1m)", "  2 passing (<duration>)"},
    {"# duration_ms 3396.35", "# duration_ms <duration>"},
    {"  duration_ms: 1.5", "  duration_ms: <duration>"},
    {"ok 1 - a # time=12.5ms", "ok 1 - a # time=<duration>"},
    {"--- PASS: TestA/in_5s (0.00s)", "--- PASS: TestA/in_5s (<duration>)"},
    {"ok  \tm/pkg\t0.003s\tcoverage: 80.0%", "ok  \tm/pkg\t<duration>\tcoverage: 80.0%"},
    {"ok  \tm/pkg\t(cached)", "ok  \tm/pkg\t<duration>"},
    {R"({"Output":"ok  \tm\t0.1s\n","Elapsed":0.01})",
     R"({"Output":"ok  \tm\t<duration>\n","Elapsed":<duration>})"},
    {"test result: ok. 8 passed; finished in 0.14s", "test result: ok. 8 passed; finished in <duration>"},
    {"    Finished `test` target(s) in 1m 02s", "    Finished `test` target(s) in <duration>"},
    {"    PASS [   0.004s] a b", "    PASS [<duration>] a b"},
    {"===== 5 passed in 65.07s (0:01:05) ======", "=== 5 passed in <duration> ==="},
    {"0.01s call     t.py::a", "<duration> call     t.py::a"},
    {"0.000 s: waits 5 s", "<duration>: waits 5 s"},
    {"Ran 3 tests in 0.001s", "Ran 3 tests in <duration>"},
    {"Finished in 0.01 seconds (files took 0.1 seconds to load)", "Finished in <duration>"},
    {"Finished in 0.001s, 900.1 runs/s, 900.1 assertions/s.", "Finished in <duration>"},
    {"Tests run: 2, Time elapsed: 0.05 s - in A", "Tests run: 2, Time elapsed: <duration> - in A"},
    {"should_add passed in 12ms", "should_add passed in <duration>"},
    {"should add (12ms)", "should add (<duration>)"},
    {"BUILD SUCCESSFUL in 2s", "BUILD SUCCESSFUL in <duration>"},
    {"  Passed A.b [< 1 ms]", "  Passed A.b [<duration>]"},
    {"Time: 00:00.012, Memory: 6.00 MB", "Time: <duration>, Memory: 6.00 MB"},
    {"Files=1, Tests=2,  0 wallclock secs ( 0.01 usr)", "Files=1, Tests=2, <duration>"},
    {"<testcase name=\"a\" time=\"0.012\"/>", "<testcase name=\"a\" time=\"<duration>\"/>"},
    {"real\t0m0.003s", "real\t<duration>"},
    {"read 120 rows in 12ms, took 3µs", "read 120 rows in <duration>, took <duration>"},
};

const std::vector<std::string> kept{
    "5 passed, 1 skipped",
    "wrote 1024 bytes (12 MB)",
    "total 12:30, due 2027-03-01",
    "seeded 100 rows",
    "seed 100 rows",
    "seeds: 4",
    "pids: 4",
    "assert 1==2==3",
    "rapid 12",
    "process 100 rows",
    "pid 0.5",
    "crc 0xdeadbeef",
    "hash 0x7fa1b2c3d4e5f607",
    "8-byte object <01-00 00-00 00-00 00-00>",
    "src/tmp/a",
    "/tmpfs/a",
    "/srv/repository",
    "50%\r100%",
    "p50: 12 ms",
    "latency (12 ms)",
    "mean time: 12.5 ms",
    "response time: 12 ms",
    "BM_copy/64     7.65 ns     4.24 ns   16793713",
    "BenchmarkA-2   100   12.5 ns/op",
    "took 12 ms per call",
    "fib   time:   [26.0 us 26.2 us 26.5 us]",
    "  Time (mean ± σ):  11.2 ms ± 0.4 ms  [User: 1.1 ms]",
    "\"real_time\": 7.33,",
    "time 12",
    "depth (5 m)",
    "responds in 100ms",
    "retry after 5s",
    "response_time=12ms",
    "duration: 90 minutes",
    "Duration: 00:03:25.12, start: 0",
    "Time: 12:30",
    "1/10 latency   3.5 ms",
    "p99 (12 ms)",
    "ok 1 - finished in 1.5s",
    "not ok 2 - waits (100ms)",
    "# Subtest: took 5s",
    "▶ slow (5s)",
    "✔ waits 100ms",
    "[ RUN      ] A.b/seed=4",
    "t.py::a[took 1.5s] PASSED",
    "t.py::a[2027-03-01T09:30:00] PASSED",
    "    Start 1: done in 5s",
    "test done in 5s ... ok",
};

std::string all_lines() {
  std::string lines;
  for (const auto& row : masked) lines += row.first + "\n";
  return lines + join(kept, "\n");
}

std::vector<std::string> applied_to(std::string_view raw, const Set& set = choose()) {
  Stream stream(set, here, [](std::string_view) {});
  stream.write(raw);
  stream.finish();
  return stream.applied();
}

TEST_CASE("noise is masked", "[normalise]") {
  for (const auto& row : masked) CHECK(text(row.first + "\n", here) == row.second + "\n");
}

TEST_CASE("counts, sizes, results and names are kept", "[normalise]") {
  for (const auto& line : kept) CHECK(text(line + "\n", here) == line + "\n");
}

TEST_CASE("a temporary folder stays one when the project is in it, or around it", "[normalise]") {
  CHECK(text("/tmp/p/a /tmp/x1", {.work_dir = "/tmp/p"}) == "<work-dir>/a <temp>");
  CHECK(text("/tmp/x1", {.work_dir = "/tmp"}) == "<temp>");
  CHECK(text("/p/t/x1 /p/a", {.work_dir = "/p", .temp_dir = "/p/t"}) == "<temp> <work-dir>/a");
  CHECK(text("/a /b", {.work_dir = "/"}) == "/a /b");
}

TEST_CASE("only those that changed something are listed", "[normalise]") {
  CHECK(applied_to(join(kept, "\n")).empty());
  CHECK(applied_to("pid 3 took 4ms\n") == std::vector<std::string>{"labelled-durations", "pids"});
  CHECK(applied_to(all_lines()).size() == 9);
  CHECK(applied_to("a\nb\n", choose({.drop = {"x"}, .unordered = true})).empty());
}

TEST_CASE("users can switch off, add and drop", "[normalise]") {
  const Set set =
      choose({.off = {"pids"}, .add = {{.name = "id", .match = "req-[a-f]*|z*"}}, .drop = {"^noise$"}});
  CHECK(text("pid 3 req-ab req-c\n\x1b[1mnoise\x1b[0m\r\nmore noise\nnoise", here, set) ==
        "pid 3 <id> <id>\nmore noise\n");
}

TEST_CASE("an unknown normaliser or version is refused", "[normalise]") {
  CHECK(supported(choose({.drop = {"a"}, .unordered = true})));
  CHECK(contains(supported({{.name = "pids", .version = 2}}).error(), "newer release"));
  CHECK_FALSE(supported({{.name = "mine", .match = "("}}));
}

TEST_CASE("unordered ignores order and progress, but not repeats or totals", "[normalise]") {
  const auto same = [](std::string_view left, std::string_view right) {
    const Set set = choose({.unordered = true});
    return text(left, here, set) == text(right, here, set);
  };
  CHECK(same("b\na", "a\nb\n"));
  CHECK(same(" 9/10 Test  #1: a\n10/10 Test #10: b\n", " 9/10 Test #10: b\n10/10 Test  #1: a\n"));
  CHECK(same("t.py::a PASSED [ 50%]\nt.py::b PASSED [100%]\n",
             "t.py::b PASSED [ 50%]\nt.py::a PASSED [100%]\n"));
  CHECK_FALSE(same("a\na\nb\n", "a\nb\nb\n"));
  CHECK_FALSE(same("1/2 Test #1: a\n", "1/3 Test #1: a\n"));
  CHECK_FALSE(same("5/6 passed\n", "6/6 passed\n"));
  CHECK_FALSE(same("coverage [ 50%]\n", "coverage [ 60%]\n"));
}

TEST_CASE("the result depends neither on the pieces nor on neighbouring lines", "[normalise]") {
  Random random(7);
  const std::string source = all_lines();
  for (int round = 0; round < 100; ++round) {
    std::string raw;
    while (raw.size() < 2000) raw += source.substr(random.below(source.size()), random.below(40));
    std::string pieced;
    Stream stream(choose(), here, [&](std::string_view bytes) { pieced += bytes; });
    for (std::size_t at = 0; at < raw.size();) {
      const auto piece = raw.substr(at, 1 + random.below(9));
      stream.write(piece);
      at += piece.size();
    }
    stream.finish();
    REQUIRE(pieced == text(raw, here));
  }
}

TEST_CASE("more lines than can be sorted are refused", "[normalise]") {
  const Set set = line_filters({.unordered = true});
  CHECK_THROWS_AS(text(std::string(std::size_t{11} << 20, '\n'), here, set), Error);
}

TEST_CASE("an overlong line goes through as it is, and the next is normalised again", "[normalise]") {
  const std::string line = "pid 1 " + std::string(line_limit, 'x') + " pid 2\n";
  const bool as_expected = text(line + "pid 3\n") == line + "pid <pid>\n";
  CHECK(as_expected);
}

}  // namespace
}  // namespace holdfast::normalise
