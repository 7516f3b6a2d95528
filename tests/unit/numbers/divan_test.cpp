#include "described.hpp"
#include "support/catch.hpp"

using namespace holdfast::numbers;

TEST_CASE("divan's rows are named by their path in the tree", "[numbers]") {
  const std::string header = "codec        fastest  │ slowest │ median │ mean   │ samples │ iters\n";
  const auto tree = header +
                    "├─ decode             │         │        │        │         │\n"
                    "│  ╰─ a b    1 ns     │ 9 ns    │ 2 ns   │ 3 ns   │ 100     │ 3200\n"
                    "│            9 MB/s   │ 1 MB/s  │ 5 MB/s │ 4 MB/s │         │\n"
                    "│            max alloc: │       │        │        │         │\n"
                    "│              7      │ 7       │ 7      │ 7      │         │\n"
                    "│            alloc:   │         │        │        │         │\n"
                    "│              2      │ 2       │ 2      │ 2      │         │\n"
                    "│              10 B   │ 10 B    │ 10 B   │ 10 B   │         │\n"
                    "╰─ inner              │         │        │        │         │\n"
                    "   ╰─ later  (ignored) │        │        │        │         │\n";
  CHECK(described(tree) ==
        "codec::decode::a b:median=2ns | codec::decode::a b:allocs=2 | codec::decode::a b:bytes=10B | "
        "codec::decode::a b:mean=3ns | codec::decode::a b:min=1ns | codec::decode::a b:throughput=5MB/s");
  CHECK(from_stdout(tree).unmeasured == std::vector<std::string>{"codec::inner::later:median"});
  CHECK(described(header + "╰─ cut       \n") == "!codec::cut: no result");
}
