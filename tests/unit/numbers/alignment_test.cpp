#include "described.hpp"
#include "engine/base/random.hpp"
#include "engine/base/text.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::numbers;

TEST_CASE("a number is named by its label", "[numbers]") {
  for (const auto* text : {"p50: 37 ms", "p50=37ms", "p50 37 ms", "p50:37ms", "  p50 ....... 37 ms",
                           "- **p50**: 37 ms", "p50 -> 37 ms", "p50 = 37\u00A0ms", "\uFEFFp50:\t37 ms\r\n",
                           "\x1b[1mp50\x1b[0m: \x1b[32m37\x1b[0m ms", "[12:30:45] p50: 37 ms",
                           "2027-03-01T09:30:00.123Z p50: 37 ms", "Benchmark results\np50 37 ms",
                           "Results  follow\np50:   37 ms", "p50:\n37 ms", "p50：37 ms"}) {
    CHECK(described(text) == "p50=37ms");
  }
  CHECK(described("42\n") == "value=42");
  CHECK(described("p50: 3 ms, p95: 5 ms") == "p50=3ms | p95=5ms");
  CHECK(described("avg 5 min 3 max 7") == "avg=5 | min=3 | max=7");
  CHECK(described("time: 5 ms 6 ms\ntime: 7 ms") == "time=5ms | time#2=6ms | time#3=7ms");
  CHECK(described("3 passed, 2 failed") == "passed=3 | failed=2");
  CHECK(described("[1/3] parse took 5 ms") == "value=1 | value#2=3 | parse took=5ms");
  CHECK(described("size 64: 5 ms\n1. lex: 6 ms") == "size 64=5ms | 1. lex=6ms");
  CHECK(described("2 threads: 5 ms\n4 threads: 3 ms") == "2 threads=5ms | 4 threads=3ms");
  CHECK(described("lex: p50=1 p95=2\nrun: p50=3 p95=4") ==
        "lex: p50=1 | lex: p95=2 | run: p50=3 | run: p95=4");
  CHECK(described("größe: 5 kB\n耗时37ms") == "größe=5kB | 耗时=37ms");
  CHECK(described("512 bytes copied, 0.1 s, 5.1 kB/s") ==
        "copied=512bytes | copied:time=0.1s | copied:rate=5.1kB/s");
  CHECK(described("0.01user 0:00.25elapsed 99%CPU") == "user=0.01 | elapsed=0.25s | CPU=99%");
  CHECK(described("a: 1\na#2: 2\na: 3") == "a=1 | a#2=2 | a#3=3");
}

TEST_CASE("words after a number go to the number that they are about", "[numbers]") {
  CHECK(described("1.50 +- 0.01 seconds time elapsed") ==
        "time elapsed=1.5seconds | time elapsed#2=0.01seconds");
  CHECK(described("20+0 records in") == "records in=20 | records in#2=0");
  CHECK(described("0inputs+8outputs (1major+107minor)pagefaults 2swaps") ==
        "inputs=0 | outputs=8 | major=1 | minor=107 | swaps=2");
  CHECK(described("fit 100s 10ms/step") == "fit=100s | fit#2=10ms/step");
  CHECK(described("total 1:02:03") == "total=3723s");
}

TEST_CASE("rows that a parameter tells apart go by it, in any order", "[numbers]") {
  CHECK(described("thread 1 took 5 ms\nthread 0 took 9 ms") == "thread 1 took=5ms | thread 0 took=9ms");
  CHECK(described("n=1 size=8 t=5\nn=1 size=9 t=6") == "n=1 size=8 t=5 | n=1 size=9 t=6");
  CHECK(described("level=1 size=900 t=5\nlevel=9 size=700 t=6") ==
        "level=1 size=900 | level=1 t=5 | level=9 size=700 | level=9 t=6");
  CHECK(described("size=900 t=5") == "size=900 | t=5");
  CHECK(aligned("worker 0 took 5 ms\nworker 1 took 9 ms", "worker 1 took 9 ms\nworker 0 took 5 ms"));
  CHECK_FALSE(aligned("size=1 t=5\nsize=2 t=9", "size=1 t=5\nsize=4 t=9"));
}

TEST_CASE("a multiplier scales the rate that a label states", "[numbers]") {
  CHECK(described("read: IOPS=10.1k") == "read: IOPS=10100IOPS");
  CHECK(aligned("read: IOPS=9987", "read: IOPS=10.1k"));
  CHECK(described("Transfer/sec: 1.2MB") == "Transfer/sec=1.2MB/sec");
}

TEST_CASE("numbers are read in all their spellings", "[numbers]") {
  CHECK(described("a: -1.5e-3\nb=+4\nc −2\nd: .5\ne: 12.5 %") == "a=-0.0015 | b=4 | c=-2 | d=0.5 | e=12.5%");
  CHECK(described("a: 1,234,567.5\nb: 1_000\nc: 1,5 s\nd: 1'000") ==
        "a=1234567.5 | b=1000 | c=1.5s | d=1000");
  CHECK(described("a,100,200\nb: [100,200]") == "a=100 | a#2=200 | b=100 | b#2=200");
  CHECK(described("range 5-10 ms") == "range=5ms | range#2=10ms");
  CHECK(described("t: 999 ± 3 us") == "t=999us | t#2=3us");
  CHECK(described("real\t1m2.500s\nwall: 1:02.50\nElapsed: 1:02:03\nt: 1h 2m 3s") ==
        "real=62.5s | wall=62.5s | Elapsed=3723s | t=3723s");
  CHECK(described("a: 1.2M items/s\nb: 3.2x\nc: x2.4\nd: 9 requests per second") ==
        "a=1.2M items/s | b=3.2x | c=2.4x | d=9requests per second");
  CHECK(described("rss (kbytes): 18\np50_ms: 3\nRequests/sec: 9\nops_s: 4") ==
        "rss (kbytes)=18kbytes | p50_ms=3ms | Requests/sec=9Requests/sec | ops_s=4");
  CHECK(described("Elapsed (wall clock) time (h:mm:ss or m:ss): 1:02:03") ==
        "Elapsed (wall clock) time (h:mm:ss or m:ss)=3723s");
  CHECK(from_stdout("a: 0.250 s").readings.at(0).step == Approx(0.001));
  CHECK(from_stdout("a: 9 MB/s").readings.at(0).better == Better::higher);
}

TEST_CASE("digits in names, versions, dates and clock times are not measurements", "[numbers]") {
  for (const std::string name : {"sha256",
                                 "v22",
                                 "BM_copy/64",
                                 "test[10]",
                                 "fib(20)",
                                 "sum<int, 8>",
                                 "sha-256",
                                 "3rd",
                                 "4k_read",
                                 "1920x1080",
                                 "copy/threads:8",
                                 "gcc 12.2.0",
                                 "version 3.11",
                                 "main.cpp:12",
                                 "8-core",
                                 "10.0.0.1:8080",
                                 "#3",
                                 "036031249164ec",
                                 "0xff",
                                 "run --jobs=4",
                                 "123e4567-e89b-12d3-a456-426614174000"}) {
    CHECK(described(name + " 5 ms") == name + "=5ms");
  }
  CHECK(aligned("Fri Apr  3 12:29:32 2026\nt: 5", "Sat Apr 14 09:00:01 2026\nt: 6"));
  CHECK(aligned("at 9:59 PM on 12/31/2026\nt: 5", "at 10:00 PM on 1/1/2027\nt: 6"));
  CHECK(aligned("at 0x7ffd12345678\nt: 5", "at 0x7ffcabcdef01\nt: 6"));
  CHECK(described("Mon, 01 Mar 2027 09:30:00 +0100\n2027/03/01 09:30:00 up\nMar  1 09:30:00").empty());
  CHECK_FALSE(aligned("sum 0xdeadbeef\nt: 5", "sum 0xfeedface\nt: 5"));
  CHECK_FALSE(aligned("sha256: 5", "sha512: 5"));
}

TEST_CASE("a value that is not finite is an error, and a word is not", "[numbers]") {
  for (const auto* text : {"t: nan", "t=-nan", "t NaN ms", "t: inf", "t -Infinity", "t: 1e999",
                           R"({"t": NaN})", R"({"t": -Infinity})", R"({"t": "NaN"})", "t: nan (was high)"}) {
    CHECK(described(text) == "!t is not a finite number (stdout line 1)");
  }
  CHECK(described("name  a  b\nx   nan  2") == "x:b=2 | !x:a is not a finite number (stdout line 2)");
  CHECK(described("INF checking for NaN values in info\nnan: 0") == "nan=0");
}

TEST_CASE("tables name a number by row and column", "[numbers]") {
  for (const auto* text :
       {"name   time (ms)  rss\n-----------\nlex          1.5    2\nrun          3      4\n",
        "| name | time (ms) | rss |\n|---|--:|---|\n| lex | 1.5 | 2 |\n| run | 3 | 4 |\n",
        "name,time (ms),rss\nlex,1.5,2\n,,\nrun,3,4\n", "name, time (ms), rss\nlex, 1.5, 2\nrun, 3, 4\n",
        "name  time (ms)  rss\nlex  1.5  2\n\nrun  3  4\n", "name;time (ms);rss\nlex;1,5;2\nrun;3;4\n",
        "name\ttime (ms)\trss\nlex\t1.5\t2\nrun\t3\t4\n",
        "      time (ms)  rss\nlex:  1.5 2\nrun:    3   4\n",
        "┃ name ┃ time (ms) ┃ rss ┃\n┡━━╇━━┩\n│ lex │ 1.5 │ 2 │\n│ run │ 3 │ 4 │\n",
        "name   time (ms)  rss\nlex    1.5   2\nold    n/a   n/a\nrun    3     4\n"}) {
    CHECK(described(text) == "lex:time (ms)=1.5ms | lex:rss=2 | run:time (ms)=3ms | run:rss=4");
  }
  CHECK(described("| ns/op | name\n|--:|:--\n| 7.5 | `sort 10`") == "sort 10:ns/op=7.5ns/op");
  CHECK(described("Latency Distribution\n  50%  2 ms\n  99%  5 ms") == "50%=2ms | 99%=5ms");
  CHECK(described("Results  (lower is better)\np50   2 ms") == "p50=2ms");
  CHECK(described("name  a  b\nx  n/a  2") == "x:b=2");
  CHECK(described("name  a\nx  1\n\ntotal  2") == "x:a=1 | total=2");
  CHECK(described("ready, set, go\na: 1, b: 2, c: 3\nd: 4, e: 5, f: 6") ==
        "a=1 | b=2 | c=3 | d=4 | e=5 | f=6");
  CHECK(described("name a b\nx 1 2\ny 3 4") == "x:a=1 | x:b=2 | y:a=3 | y:b=4");
  CHECK(described("case      time\nFib 10    5 ns") == "Fib 10:time=5ns");
  CHECK(described("threads  ops\n1  50\n2  90") == "1:ops=50 | 2:ops=90");
  CHECK(described("reads,writes\n100,200") == "reads=100 | writes=200");
  CHECK(described("type   16 bytes  64 bytes\nmd5    9.5k   25.1k") ==
        "md5:16 bytes=9.5k | md5:64 bytes=25.1k");
  CHECK(described("name    read    write\nx                   5") == "x:write=5");
  CHECK_FALSE(aligned("name    read    write\nx          5", "name    read    write\nx                   5"));
  CHECK_FALSE(aligned("name  read  write\nx  5  6", "name  write  read\nx  5  6"));
}

TEST_CASE("JSON names a number by its path", "[numbers]") {
  CHECK(described(R"({"a": {"p50_ms": 1.5, "all": [2, 3]}, "t": "4 us", "version": "1.2", "ok": true})") ==
        "a.p50_ms=1.5ms | a.all[0]=2 | a.all[1]=3 | t=4us");
  CHECK(described("[ 50%] Building\n{\n \"a\": 1\n}\nlinked in 2 s") == "a=1 | Building=50% | linked in=2s");
  CHECK(described(R"({"rows": [{"name": "lex", "value": 3, "unit": "ms"}]})") == "rows.lex.value=3ms");
  CHECK(described("{\"name\": \"a\", \"t\": 1}\n{\"name\": \"b\", \"t\": 2}") == "a.t=1 | b.t=2");
  CHECK(from_stdout("{\n\"a\": [1,\n2]}").readings.at(1).line == 3);
  CHECK(aligned(R"({"a": 1, "b": 2, "at": "2027-03-01T09:30:00Z"})",
                R"({"at": "2027-03-01T09:30:07Z", "b": 3, "a": 4})"));
  CHECK(aligned(R"([{"name": "a", "t": 1}, {"name": "b", "t": 2}])",
                R"([{"name": "b", "t": 1}, {"name": "a", "t": 2}])"));
  CHECK_FALSE(aligned(R"([{"t": 1, "algo": "a"}, {"t": 2, "algo": "b"}])",
                      R"([{"t": 2, "algo": "b"}, {"t": 1, "algo": "a"}])"));
  CHECK_FALSE(aligned("{\"t\": 1, \"of\": \"a\"}\n{\"t\": 2, \"of\": \"b\"}",
                      "{\"t\": 2, \"of\": \"b\"}\n{\"t\": 1, \"of\": \"a\"}"));
  CHECK(described(R"([{"name": " a\nb ", "t": 1}, {"name": null, "t": 2}])") == "a b.t=1 | [1].t=2");
  CHECK(described("result: {'a': 1, 'b': 2}") == "result: a=1 | b=2");
  for (const auto* cut : {"x\n{\"a\": 1,\n \"b\": 2", "x\n[{\"a\": 1, \"b"}) {
    CHECK(contains(described(cut), "!the JSON that starts on stdout line 2 is cut off"));
  }
  CHECK(from_stdout(R"({"a": 1, "b": True})").errors.empty());
  CHECK_FALSE(aligned(R"({"a": 1})", R"({"a": null})"));
}

TEST_CASE("a redrawn line counts as it was left", "[numbers]") {
  CHECK(described("10%\r55%\rtime: 5 ms\n") == "time=5ms");
  CHECK(described("rate 1000.5\rrate 999.5\r\n") == "rate=999.5");
  CHECK(described("working on 55 of 100\r\x1b[Kt: 5") == "t=5");
  CHECK(described("t: 19\b\b25") == "t=25");
  CHECK(described(" |-file :  90 MB/s,  70 MB/s\r /-file :  95 MB/s \r 1#\n") ==
        "1#file=95MB/s | 1#file#2=70MB/s");
}

TEST_CASE("padding, rules, rescaling and the order of labelled rows change nothing", "[numbers]") {
  CHECK(aligned("-----\n[ 5%] t:   999 us\n", "--------\n\n[10%] t: 1.01 ms\n"));
  CHECK(aligned("───\nr 950M/s n 999 s 900", "─────\nr 1.1G/s n 1,001 s 1.2k"));
  CHECK(aligned("t: 59.5s", "t: 1m0.5s"));
  CHECK(aligned("Results\na: 1\nb: 2\n", "Results\nb: 2\na: 1\n"));
  CHECK(aligned("name  t\na  1\nb  2\n", "name  t\nb  2\na  1\n"));
  CHECK(aligned("n 1: 5 ms\nn 2: 6 ms", "n 2: 6 ms\nn 1: 5 ms"));
  CHECK(aligned("Running a\na: 1\nRunning b\nb: 2", "Running b\nb: 2\nRunning a\na: 1"));
}

TEST_CASE("whatever could pair two different numbers is a change of shape", "[numbers]") {
  CHECK_FALSE(aligned("t: 5 ms", "t: 5 MB"));
  CHECK_FALSE(aligned("t: 5 ms", "t: 5"));
  CHECK_FALSE(aligned("t: 5", "t: 5 6"));
  CHECK_FALSE(aligned("t: 5\nt: 6", "t: 5"));
  CHECK_FALSE(aligned("cold\nt: 9\nwarm\nt: 1", "warm\nt: 1\ncold\nt: 9"));
  CHECK_FALSE(aligned("cold\nread: 9\nwarm\nwrite: 1", "cold\nwrite: 1\nwarm\nread: 9"));
  CHECK_FALSE(aligned("a: 1\n allocs 5\nb: 2\n allocs 6", "b: 2\n allocs 6\na: 1\n allocs 5"));
  CHECK(compare_shapes(extract({{"stdout", "t: 5"}, {"stderr", ""}}, {}),
                       extract({{"stdout", ""}, {"stderr", "t: 5"}}, {})));

  const auto change = compare_shapes(from_stdout("t: 1\nt: 2"), from_stdout("t: 1\ncache miss\nt: 2"));
  REQUIRE((change && change->found));
  CHECK_FALSE(change->expected);
  CHECK(change->found->text == "cache miss");
  CHECK(change->found->line == 2);
}

TEST_CASE("shuffled rows of random values keep their names and values", "[numbers]") {
  Random random(7);
  std::vector<std::string> labels{"p50", "sha256", "BM_copy/64", "test[10]", "total time", "fib(20)"};
  const std::vector<std::string> units{"ns", " us", " ms", " s"};
  for (int round = 0; round < 100; ++round) {
    random.shuffle(labels);
    std::string text;
    std::vector<std::string> expected;
    for (const auto& label : labels) {
      const double value = static_cast<double>(random.below(2'000'000)) / 8 - 1000;
      const auto& unit = units[random.below(units.size())];
      text += fmt::format("{}:{:>{}}{}\n", label, value, 1 + random.below(15), unit);
      expected.push_back(fmt::format("{}={:.10g}{}", label, value, trim(unit)));
    }
    REQUIRE(described(text) == join(expected, " | "));
    REQUIRE(aligned(text,
                    "p50: 1 s\nsha256: 1 s\nBM_copy/64: 1 s\ntest[10]: 1 s\ntotal time: 1 s\nfib(20): 1 s"));
  }
}

TEST_CASE("from, drop and format choose what is read", "[numbers]") {
  CHECK(described("a: 1\ngo\nb: 2\nc: 3", {.from = Regex("^go"), .drop = {Regex("^b")}}) == "c=3");
  CHECK(described("a: 1", {.from = Regex("^go")}).empty());
  CHECK(described("a: 1\n{\"b\": 2}", {.format = "json"}) == "b=2");
  CHECK(described("BenchmarkA-8 10 5 ns/op", {.format = "text"}) ==
        "BenchmarkA-8=10 | BenchmarkA-8#2=5ns/op");
  CHECK(described("a: 1", {.format = "go"}).empty());
  CHECK_THROWS_AS(from_stdout("", {.format = "golang"}), Error);
}

TEST_CASE("too much output is refused, and any bytes are survived", "[numbers]") {
  CHECK_THROWS_AS(from_stdout(std::string((std::size_t{64} << 20) + 1, '1')), Error);
  CHECK_THROWS_AS(from_stdout(std::string(1'000'001, '\n')), Error);
  CHECK(described(std::string(5000, '[')).empty());
  Random random(3);
  constexpr std::string_view alphabet = "0123456789 \n\r\t.,:-=|/[({\"emsx%\xC2\xE2\xFF\x1b";
  for (int round = 0; round < 200; ++round) {
    std::string text(100, ' ');
    for (char& c : text) c = alphabet[random.below(alphabet.size())];
    REQUIRE(aligned(text, text));
    for (const auto& reading : from_stdout(text).readings) REQUIRE(printable(reading.name) == reading.name);
  }
}

TEST_CASE("a glob reaches a harness's other measures only through a colon", "[numbers]") {
  CHECK(glob_reaches("BM_*", "BM_a", false));
  CHECK(glob_reaches("md5*", "md5:16 bytes", false));
  CHECK(glob_reaches("*:allocs", "a::b:allocs", true));
  CHECK(glob_reaches("a::*:*", "a::b:allocs", true));
  CHECK_FALSE(glob_reaches("BM_*", "BM_a:cpu", true));
  CHECK_FALSE(glob_reaches("a::*", "a::b:allocs", true));
  CHECK_FALSE(glob_reaches("BM/threads:*", "BM/threads:8:cpu", true));
}

TEST_CASE("a pattern's last match gives a number", "[numbers]") {
  const auto last = [](std::string_view text, std::string_view pattern) {
    const auto reading = match_last({{"stdout", text}, {"stderr", ""}}, Regex(pattern));
    return reading ? fmt::format("{}{}@{}", reading->value, reading->unit, reading->line) : reading.error();
  };
  CHECK(last("1 MB/s, 2 MB/s\n3 MB/s, \x1b[1m4.5\x1b[0m MB/s\n", R"(,\s*([\d.]+ MB/s))") == "4.5MB/s@2");
  CHECK(last("x\r\ntotal 1,200\r\nend", R"(^total .*$)") == "1200@2");
  CHECK(contains(last("a 1 b 2", "a.*"), "several numbers"));
  CHECK(contains(last("t nan", "t (.*)"), "not a finite"));
  CHECK(contains(last("t 1", "u (.*)"), "nothing in the output"));
  CHECK(contains(last("t 1", "t(x)?"), "no number"));
}
