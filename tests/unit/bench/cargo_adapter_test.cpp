#include <functional>

#include "engine/base/text.hpp"
#include "engine/bench/harnesses/cargo.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using checks::has_flag;
using checks::Words;
using namespace holdfast::checks::bench;

namespace {

class FakeCargoBuild : public Build {
 public:
  using Answer = std::function<std::string(const Words&)>;
  explicit FakeCargoBuild(Answer answer) : answer_(std::move(answer)) {}

  const std::filesystem::path& cwd() const override { return folder_.path(); }
  const std::filesystem::path& scratch() override { return folder_.path(); }
  std::string variable(const std::string& /*name*/) const override { return ""; }
  process::Captured run(const Invocation& invocation) override { return {.out = answer_(invocation.argv)}; }
  std::vector<std::filesystem::path> relink(const std::filesystem::path& /*executable*/,
                                            const std::optional<Invocation>& /*rebuild*/) override {
    return {};
  }

 private:
  store::TemporaryFolder folder_{process::scratch_folder()};
  Answer answer_;
};

BenchProgram given(Words arguments) { return {{.argv = {"bench"}}, std::move(arguments)}; }

/// A benchmark with no one name for its numbers is marked with "?".
std::string ids_in(const Listing& listing) {
  Words ids;
  for (const auto& each : listing.benchmarks) ids.push_back(each.id + (each.name == each.id ? "" : "?"));
  return join(ids, " | ");
}

}  // namespace

TEST_CASE("cargo bench is found after a toolchain and Cargo's own flags", "[bench]") {
  CHECK(cargo_bench_word({"/bin/cargo", "+nightly", "--config", "a=1", "bench"}) == 4U);
  CHECK(!cargo_bench_word({"cargo", "run", "bench"}));
  CHECK(!cargo_bench_word({"make", "bench"}));
}

TEST_CASE("Criterion gets one filter for titles that it has cut or numbered", "[bench]") {
  const std::string cut(100, 'x');
  FakeCargoBuild build([&](const Words&) {
    return "f(1): benchmark\ntwice: benchmark\ntwice #2: benchmark\n" + cut + "...: benchmark\n";
  });
  const auto adapter = criterion_adapter(given({"mine", "--sample-size", "30", "-s", "old", "--bench"}));
  const auto listing = adapter->list(build);
  CHECK(ids_in(listing) == "f(1) | twice? | " + cut + "...");
  CHECK(join(adapter->select(listing.benchmarks, Seconds(0.02)).argv, " ") ==
        "bench --sample-size 30 --bench --nresamples=10 --measurement-time=0.02 --warm-up-time=0.005 "
        "^(f\\(1\\)|twice|" +
            cut + ".*)$ --noplot --discard-baseline");
  CHECK(has_flag(adapter->whole(Seconds(0.02)).at(0).argv, "mine"));
}

TEST_CASE("Criterion 0.3 gets whole seconds, and a home for each run", "[bench]") {
  FakeCargoBuild build([](const Words& argv) {
    if (has_flag(argv, "--discard-baseline")) throw Error("unexpected argument");
    return "a: bench\n";
  });
  const auto adapter = criterion_adapter(given({}));
  const auto benchmarks = adapter->list(build).benchmarks;
  const auto first = adapter->select(benchmarks, Seconds(0.02));
  CHECK(contains(join(first.argv, " "), "--measurement-time=1 --warm-up-time=1 "));
  CHECK(first.env != adapter->select(benchmarks, Seconds(0.02)).env);
}

TEST_CASE("A time that the user gave Criterion or divan is kept", "[bench]") {
  FakeCargoBuild build([](const Words&) { return ""; });
  const auto criterion = criterion_adapter(given({"--quick"}));
  const auto divan = divan_adapter(given({"--sample-count=5"}));
  for (auto* adapter : {criterion.get(), divan.get()}) {
    adapter->list(build);
    CHECK(!contains(join(adapter->whole(Seconds(0.02)).at(0).argv, " "), "-time"));
  }
}

TEST_CASE("divan's benchmarks are the leaves that a filter can reach", "[bench]") {
  FakeCargoBuild build([](const Words&) {
    return "codec\n├─ decode\n│  ├─ 10\n│  ╰─ a b\n├─ later    (ignored)\n├─ shared\n│  ├─ t=1\n│  ╰─ t=2\n"
           "╰─ inner\n   ╰─ make\n      ╰─ -1\n\n";
  });
  const auto adapter = divan_adapter(given({"e", "--skip", "x", "--threads", "1,2"}));
  const auto listing = adapter->list(build);
  CHECK(ids_in(listing) ==
        "codec::decode::10 | codec::decode::a b | codec::shared? | codec::inner::make::-1");
  CHECK(join(adapter->select({listing.benchmarks.back()}, Seconds(0.02)).argv, " ") ==
        "bench --threads 1,2 --sample-count=10 --min-time=0.06 --max-time=1.02 --exact -- "
        "codec::inner::make::-1");
}

TEST_CASE("libtest's list is without its tests and ignored benchmarks", "[bench]") {
  FakeCargoBuild build([](const Words& argv) {
    return has_flag(argv, "--ignored") ? "b: benchmark\n" : "a: benchmark\nb: benchmark\nc: test\n";
  });
  const auto adapter = libtest_adapter(given({"mine", "--bench"}));
  const auto listing = adapter->list(build);
  CHECK(ids_in(listing) == "a");
  CHECK(adapter->select(listing.benchmarks, std::nullopt).argv == Words{"bench", "--bench", "--exact", "a"});
}
