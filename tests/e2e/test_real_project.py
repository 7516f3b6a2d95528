"""One gate over a real CMake project: Google Benchmark, GoogleTest and `node --test`, in a pull request's checkout.

The benchmarks set their own time from the work that they do, so that no verdict here depends on the machine."""
import json

from conftest import finding

FILES = {
    ".gitignore": "build/\n",
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.21)
        project(sums CXX)
        find_package(benchmark REQUIRED)
        find_package(GTest REQUIRED)
        add_executable(bench bench.cpp)
        target_link_libraries(bench benchmark::benchmark_main)
        add_executable(unit unit.cpp)
        target_link_libraries(unit GTest::gtest_main)
        """,
    "bench.cpp": """
        #include <benchmark/benchmark.h>
        #include <cstdlib>
        static void work(benchmark::State& state, int steps) {
          for (auto _ : state) state.SetIterationTime((steps + std::atoi(std::getenv("HOLDFAST_RUN"))) * 1e-6);
        }
        BENCHMARK_CAPTURE(work, lex, 1000)->UseManualTime()->Iterations(10);
        BENCHMARK_CAPTURE(work, parse, 5000)->UseManualTime()->Iterations(10);
        """,
    "unit.cpp": """
        #include <gtest/gtest.h>
        TEST(Sum, Adds) { EXPECT_EQ(2 + 2, 4); }
        TEST(Sum, Waits) { EXPECT_FALSE(std::getenv("RACE") && std::atoi(std::getenv("HOLDFAST_RUN")) == 3); }
        """,
    "sum.test.js": """
        require('node:test')('adds', () => require('node:assert').equal(2 + 2, 4));
        """,
    "holdfast.yml": """
        version: 1
        checks:
          speed:
            kind: bench
            setup: cmake -B build -G Ninja && cmake --build build --target bench
            run: [build/bench]
            hold:
              "work/*": { regress: 5% }
          unit:
            kind: flake
            setup: cmake -B build -G Ninja && cmake --build build --target unit
            run: [build/unit]
            runs: 5
          node:
            kind: record
            run: [node, --test]
        """,
}


def test_a_pull_request_is_green_until_it_slows_destabilises_or_changes_something(project):
    for name, text in FILES.items():
        project.write(name, text)
    project.run("update")
    project.commit()
    clone = project.sandbox / "clone"
    project.git("init", "-q", clone)
    project.git("remote", "add", "origin", f"file://{project.root}", cwd=clone)
    event = project.write("../event.json", json.dumps({"pull_request": {"base": {"ref": "main"}}}))

    def pull_request(changes, code, env):
        """Checks out the merge commit at depth 1, as GitHub does, and runs the gate there."""
        project.git("checkout", "-q", "-B", "change", "main")
        for name, (old, new) in changes.items():
            project.write(name, project.read(name).replace(old, new))
        head = project.commit()
        merge = project.git("commit-tree", "-m", "merge", "-p", "main", "-p", head, "HEAD^{tree}")
        project.git("update-ref", "refs/pull/1/merge", merge)
        project.git("fetch", "-q", "--depth=1", "origin", "refs/pull/1/merge", cwd=clone)
        project.git("checkout", "-q", "FETCH_HEAD", cwd=clone)
        github = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event),
                  "GITHUB_SHA": merge, "GITHUB_BASE_REF": "main"}
        return project.report("check", cwd=clone, code=code, env={**github, **env})["checks"]

    added = "BENCHMARK_CAPTURE(work, emit, 9000)->UseManualTime()->Iterations(10);\nBENCHMARK_CAPTURE(work, lex"
    speed, unit, node = pull_request({"bench.cpp": ("BENCHMARK_CAPTURE(work, lex", added)}, 0, {})
    assert finding(speed, "number-added")["subject"].startswith("work/emit")
    assert (unit["result"], node["result"]) == ("STABLE-PASS", "REPRODUCED")

    speed, unit, node = pull_request({"bench.cpp": ("5000", "6000"), "sum.test.js": ("adds", "sums")}, 1, {"RACE": "1"})
    [regression] = [each for each in speed["findings"] if each["level"] == "error"]
    assert regression["subject"].startswith("work/parse") and "is 20% worse" in regression["message"]
    assert "20% to 20% in" in regression["message"]
    assert (finding(unit, "flaky-test")["subject"], finding(unit, "flaky-test")["file"]) == ("Sum.Waits", "unit.cpp")
    assert "+ok 1 - sums" in finding(node, "output-changed")["detail"]
