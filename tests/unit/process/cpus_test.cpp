#include "engine/process/cpus.hpp"

#include "engine/base/text.hpp"
#include "engine/process/system.hpp"
#include "engine/store/files.hpp"
#include "support/catch.hpp"

using namespace holdfast;

namespace {

std::optional<double> quota_with(const std::string& groups, const std::map<std::string, std::string>& files) {
  const store::TemporaryFolder root(process::scratch_folder());
  store::write_file(root.path() / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) store::write_file(root.path() / "sys/fs/cgroup" / name, text);
  return process::cpu_quota(root.path());
}

}  // namespace

TEST_CASE("the quota is the tightest of the control groups above the process", "[process]") {
  CHECK(quota_with("0::/\n", {{"cpu.max", "150000 100000\n"}}) == 1.5);
  CHECK(quota_with("0::/\n", {{"cpu.max", "max 100000\n"}}) == std::nullopt);
  CHECK(quota_with("0::/a/b\n", {{"a/cpu.max", "200000 100000\n"}, {"a/b/cpu.max", "800000 100000\n"}}) == 2);
  const std::string version_1 = "5:cpuset:/other\n4:cpu,cpuacct:/docker/1\n";
  CHECK(quota_with(version_1, {{"cpu/cpu.cfs_quota_us", "50000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}) ==
        0.5);
  CHECK(quota_with(version_1, {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}}) ==
        std::nullopt);
}

TEST_CASE("only a pinned command is held to its CPU", "[process]") {
  process::SystemRunner runner;
  const auto mask = [&](std::optional<int> cpu, bool pinned) {
    const auto argv = process::shell("sed -n 's/^Cpus_allowed_list://p' /proc/self/status");
    return std::string(trim(process::capture(runner, {.argv = argv, .cpu = cpu, .pinned = pinned}).out));
  };
  REQUIRE_FALSE(runner.cpus().empty());
  for (const int cpu : runner.cpus()) {
    CHECK(mask(cpu, true) == std::to_string(cpu));
    CHECK(mask(cpu, false) == mask(std::nullopt, false));
  }
}
