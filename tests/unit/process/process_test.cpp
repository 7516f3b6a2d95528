#if !HOLDFAST_POSIX_ONLY
#include <sys/prctl.h>
#include <sys/wait.h>
#endif

#include "engine/base/random.hpp"
#include "engine/process/system.hpp"
#include "support/catch.hpp"

using namespace holdfast;
using namespace holdfast::process;

namespace {

Captured run_real(const Command& command) {
  SystemRunner runner;
  return capture(runner, command);
}

}  // namespace

TEST_CASE("each way of ending is told from the others", "[process]") {
  CHECK(run_real({.argv = {"true"}}).outcome.succeeded());
  CHECK(run_real({.argv = shell("exit 3")}).outcome.describe() == "exit 3");
  CHECK(run_real({.argv = shell("kill -TERM $$")}).outcome.describe() == "signal 15 (SIGTERM)");
  CHECK(run_real({.argv = {"sleep", "1000"}, .timeout = Seconds(0.01)}).outcome.describe() == "timeout");
  CHECK(run_real({.argv = {"yes"}, .output_limit = 1 << 20}).outcome.describe() ==
        "printed more than the limit of 1 MiB");
  CHECK(run_real({.argv = {"no-such-program"}}).outcome.describe() ==
        "could not start: no-such-program: not found on PATH");
  CHECK(run_real({.argv = {"/etc/passwd"}}).outcome.describe() ==
        "could not start: /etc/passwd: Permission denied");
  CHECK(run_real({.argv = {"true"}, .cwd = "/absent"}).outcome.describe() ==
        "could not start: folder /absent: No such file or directory");
}

TEST_CASE("a child has its own group, folder, variables and streams", "[process]") {
  const auto run =
      run_real({.argv = shell("cat; pwd; echo $HOME >&2; test $(cut -d' ' -f5 /proc/$$/stat) = $$"),
                .cwd = "/usr",
                .env = {{"HOME", "a b"}}});
  CHECK(run.out == "/usr\n");
  CHECK(run.err == "a b\n");
  CHECK(run.outcome.succeeded());
}

TEST_CASE("all that a child printed arrives", "[process]") {
  const auto run = run_real({.argv = shell("head -c 3000000 /dev/zero; head -c 2000000 /dev/zero >&2")});
  CHECK(run.out.size() == 3'000'000);
  CHECK(run.err.size() == 2'000'000);
}

TEST_CASE("a sink that throws ends the child", "[process]") {
  SystemRunner runner;
  const Sink full = [](std::string_view) { throw Error("disk full"); };
  CHECK_THROWS_AS(runner.run({.argv = shell("echo x; sleep 1000")}, full, full), Error);
}

TEST_CASE("a command carries its input, its removed variables and its joined streams", "[process]") {
  const auto run = run_real({.argv = shell("wc -c; echo ${HOME-none} >&2; echo ${PATH:+kept}"),
                             .unset = {"HOME", "PAT"},
                             .input = std::string(1 << 20, 'x'),
                             .joins_streams = true});
  CHECK(run.out == "1048576\nnone\nkept\n");
  CHECK(run.err.empty());
}

#if !HOLDFAST_POSIX_ONLY
TEST_CASE("an orphan that has exited is not left running, though init never collects it", "[process]") {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const bool has_exited : {true, false}) {
    const std::string start = "orphan=$(sleep 1000 >/dev/null 2>&1 & echo $!); echo $orphan";
    const std::string end = "; kill -9 $orphan; until grep -q '^State:.Z' /proc/$orphan/status; do :; done";
    const auto run = run_real({.argv = shell(has_exited ? start + end : start), .keep_background = true});
    CHECK((run.outcome.left_running == 0) == has_exited);
    kill(std::stoi(run.out), SIGKILL);
    waitpid(std::stoi(run.out), nullptr, 0);
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}
#endif
