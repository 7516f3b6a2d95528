"""`holdfast init` finds a project's benchmarks without building them. CMake is asked about its own."""
import shutil

import pytest
import yaml
from conftest import rules, validate

GOOGLE = "#include <benchmark/benchmark.h>\nBENCHMARK(BM_a);\n"
GO = 'package p\n\nimport "testing"\n\nfunc BenchmarkA(b *testing.B) {}\n'
PYTEST = "def test_a(benchmark):\n    benchmark(int)\n"
PYTEST_RUN = ["python3", "-m", "pytest", "--benchmark-only"]
GO_RUN = ["go", "test", "-run=NONE", "-bench=.", "-benchmem"]
CRATE = '[package]\nname = "a"\n'
PROJECT = "cmake_minimum_required(VERSION 3.13)\nproject(x CXX)\n"
LINK = "add_executable(b b.cc)\n"


def initialised(project, files):
    """What init printed, and the bench checks that it wrote."""
    for name, text in files.items():
        project.write(name, PROJECT + text if name == "CMakeLists.txt" else text)
    output = project.run("init", "--no-run").stdout
    project.run("validate")
    written = yaml.safe_load(project.read("holdfast.yml"))
    validate(written, "config.schema.json")
    return output, {name: check for name, check in written["checks"].items() if check["kind"] == "bench"}


@pytest.mark.parametrize("script, path, switches", [
    (LINK, "b", []),
    (f'option(X_BENCH "" OFF)\noption(X_ALL "" OFF)\nif(X_ALL OR X_BENCH)\n{LINK}endif()', "b", ["X_BENCH=ON"]),
    (f'option(X_TESTS "" OFF)\nif(X_TESTS)\noption(WITH_BENCHMARKS "" OFF)\nendif()\n'
     f"if(NOT WITH_BENCHMARKS)\nreturn()\nendif()\n{LINK}", "b", ["WITH_BENCHMARKS=ON", "X_TESTS=ON"]),
    (f'option(X_NO_BENCH "" OFF)\noption(X_TESTS "" OFF)\n{LINK}', "b", []),
    ("set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)\nadd_subdirectory(perf)", "bin/b", []),
    (f"{LINK}set_target_properties(b PROPERTIES OUTPUT_NAME fast RUNTIME_OUTPUT_DIRECTORY out)", "out/fast", []),
    ("file(GLOB all *.cc)\nforeach(each IN LISTS all)\nget_filename_component(n ${each} NAME_WE)\n"
     "add_executable(${n} ${each})\nendforeach()", "b", []),
])
def test_cmake_gets_a_release_build_of_the_one_target(project, script, path, switches):
    files = {"CMakeLists.txt": script, "b.cc": GOOGLE, "perf/CMakeLists.txt": LINK, "perf/b.cc": GOOGLE}
    output, checks = initialised(project, files)
    assert list(checks) == ["speed"] and checks["speed"]["run"] == [f".holdfast/build/{path}"]
    words = checks["speed"]["setup"].split()
    assert [word[2:] for word in words if word.startswith("-D") and "=" in word] == [
        "CMAKE_BUILD_TYPE=Release", *switches]
    assert "-g1" in checks["speed"]["setup"]
    assert "--target b --parallel" in checks["speed"]["setup"]
    assert checks["speed"]["hold"] == {"*": {"regress": "5%"}} and checks["speed"]["budget"] == "5m"
    assert output.endswith("holdfast check speed --base HEAD\n")


@pytest.mark.parametrize("files, expected", [
    ({"CMakeLists.txt": "add_executable(t t.cc)",
      "t.cc": '#include <catch2/catch.hpp>\nTEST_CASE("a", "[!benchmark]") { BENCHMARK("a") {}; }'},
     {"run": [".holdfast/build/t", "[!benchmark]"]}),
    ({"CMakeLists.txt": "", "bench/CMakeLists.txt": f"project(b)\n{LINK}", "bench/b.cc": GOOGLE},
     {"run": [".holdfast/build-bench/b"]}),
    ({"go.mod": "", "p/a_test.go": GO}, {"run": [*GO_RUN, "./..."]}),
    ({"lib/go.mod": "", "lib/a_test.go": GO}, {"cwd": "lib"}),
    ({"a_test.go": GO, "cmd/main.go": 'import "example.com/p"'},
     {"run": [*GO_RUN, "."], "env": {"GO111MODULE": "off"}}),
    ({"Cargo.toml": CRATE, "benches/a.rs": ""}, {"run": ["cargo", "bench"], "setup": "cargo bench --no-run"}),
    ({"Cargo.toml": CRATE, "benches/a.rs": "#![feature(test)]"}, {"env": {"RUSTC_BOOTSTRAP": "1"}}),
    ({"Cargo.toml": f'{CRATE}[dev-dependencies]\ncriterion = "0.3.6"', "benches/a.rs": ""}, {"budget": "30m"}),
    ({"Cargo.toml": f'{CRATE}[dev-dependencies]\ncriterion = "0.5"', "benches/a.rs": ""}, {"budget": "5m"}),
    ({"Cargo.toml": "[workspace]", "a/Cargo.toml": f'{CRATE}[[bench]]\nrequired-features = ["x"]'},
     {"cwd": "a", "run": ["cargo", "bench", "--features=x"]}),
    ({"pyproject.toml": "", "src/a/__init__.py": "", "bench/test_a.py": PYTEST},
     {"run": [*PYTEST_RUN, "bench"], "env": {"PYTHONPATH": "src"}}),
    ({"tests/test_a.py": PYTEST, "tests/test_b.py": ""}, {"run": [*PYTEST_RUN, "tests/test_a.py"], "env": None}),
    ({"bench/a, b: #$x.py": PYTEST}, {"run": [*PYTEST_RUN, "bench/a, b: #$x.py"]}),
    ({"test_a.py": PYTEST, "pytest.ini": "[pytest]\naddopts =\n  --benchmark-disable\n  --cov=a"},
     {"run": [*PYTEST_RUN, "--benchmark-enable", "--no-cov", "test_a.py"]}),
    ({"package.json": '{"scripts": {"bench": "node b"}}'}, {"run": ["npm", "run", "bench"], "setup": None}),
    ({"package.json": '{"devDependencies": {"vitest": "1"}, "scripts": {"build": "tsc"}}',
      "a.bench.ts": 'import { bench } from "vitest"'},
     {"run": ["npx", "vitest", "bench", "--run"],
      "setup": "npm install --no-save --no-audit --no-fund && npm run build"}),
    ({"package.json": "{}", "bench/a.mjs": 'import { run } from "mitata"'}, {"run": ["node", "bench/a.mjs"]}),
])
def test_a_suite_is_run_as_its_authors_run_it(project, files, expected):
    _, checks = initialised(project, files)
    assert {key: checks["speed"].get(key) for key in expected} == expected


@pytest.mark.parametrize("files", [
    {"CMakeLists.txt": LINK, "b.cc": "int main() {}"},
    {"CMakeLists.txt": f"#[[\n{LINK}]]\nif(WIN32)\n{LINK}endif()", "b.cc": GOOGLE},
    {"CMakeLists.txt": "add_subdirectory(third_party/x)", "third_party/x/CMakeLists.txt": LINK,
     "third_party/x/b.cc": GOOGLE},
    {"CMakeLists.txt": "add_executable(t t.cc)", "t.cc": "#include <catch2/catch.hpp>\n// BENCHMARK(x)"},
    {"go.mod": "", "vendor/x/a_test.go": GO, "a_test.go": "func BenchmarkHelper(n int) {}"},
    {"a_test.go": GO, "a.go": 'import (\n\t"example.com/other"\n)'},
    {"Cargo.toml": CRATE, "benches/data/input.rs": ""},
    {"setup.py": "", "env/pyvenv.cfg": "", "env/test_a.py": PYTEST, "test_b.py": "def test_b(benchmark_data): pass"},
    {"package.json": "[broken", "node_modules/x/package.json": '{"scripts": {"bench": "x"}}'},
])
def test_what_is_not_the_projects_benchmark_leaves_the_example(project, files):
    _, checks = initialised(project, files)
    assert checks == {} and "  # speed:\n" in project.read("holdfast.yml")


def test_a_project_that_cmake_cannot_configure_is_told_why(project):
    output, checks = initialised(project, {"CMakeLists.txt": 'message(FATAL_ERROR "no sqlite")', "b.cc": GOOGLE})
    assert checks == {} and "CMake failed: no sqlite" in output


def test_many_suites_get_names_of_their_own_and_none_vanishes(project):
    script = "".join(f"add_executable(b{i} b.cc)\n" for i in range(8))
    output, checks = initialised(project, {"CMakeLists.txt": script, "b.cc": GOOGLE})
    assert list(checks) == [f"speed-b{i}" for i in range(6)]
    assert "2 more suites" in output
    project.write("holdfast.yml", project.read("holdfast.yml").replace("\n  # ", "\n  "))
    assert "speed-b7" in project.run("validate").stdout


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not on PATH")
def test_the_advice_holds_then_goes_red_and_leaves_the_tree_clean(project):
    """The program prints a fixed time in Go's format, so that nothing depends on a timing."""
    source = """
        /* stands in for a program that uses benchmark/benchmark.h */
        #include <stdio.h>
        #define BENCHMARK(cost) printf("BenchmarkA 1 %d ns/op\\n", cost)
        int main(void) { BENCHMARK(1000); return 0; }
    """
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.13)
        project(x C)
        option(X_BENCHMARKS "" OFF)
        if(X_BENCHMARKS)
          add_subdirectory(perf)
        endif()
    """)
    project.write("perf/CMakeLists.txt", "add_executable(b b.c)")
    project.write("perf/b.c", source)
    project.commit()
    advice = project.run("init").stdout.splitlines()[-1].removeprefix("Next: holdfast ").split()
    project.run(*advice)
    assert project.git("status", "--porcelain") == "?? holdfast.yml"
    project.write("perf/b.c", source.replace("1000", "1100"))
    assert "regression" in rules(project.check(*advice, code=1))


@pytest.mark.parametrize("files, setup, start", [
    ({}, "", "python3"),
    ({"requirements-bench.txt": "numpy==2"}, "pytest-benchmark -r requirements-bench.txt", ".holdfast/venv/bin/python"),
    ({"uv.lock": "", "pyproject.toml": '[dependency-groups]\nperf = ["pytest-benchmark>=4"]'}, "--group perf", "uv"),
    ({"poetry.lock": ""}, "poetry install", "poetry"),
])
def test_a_python_speed_check_gives_each_side_its_own_dependencies(project, files, setup, start):
    for name, text in {"test_speed.py": "def test_sum(benchmark): pass", **files}.items():
        project.write(name, text)
    for manager in ("uv", "poetry"):
        project.env["PATH"] += f":{project.write(f'../bin/{manager}', '#!/bin/sh').parent}"
    project.run("init", "--no-run")
    speed = yaml.safe_load(project.read("holdfast.yml"))["checks"]["speed"]
    assert setup in speed.get("setup", "") and speed["run"][0] == start


@pytest.mark.parametrize("in_git", [True, False])
def test_the_trial_leaves_installed_packages_alone(project, in_git):
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    project.env.update(npm_config_offline="true", npm_config_update_notifier="false")
    project.write("dep/package.json", '{"name": "dep", "version": "1.0.0"}')
    project.write("package.json", '{"scripts": {"test": "node --test"}, "dependencies": {"dep": "file:dep"}}')
    project.write(".gitignore", "node_modules")
    project.exec("npm", "install", "--no-audit", "--no-fund")
    if in_git:
        project.commit()
    project.write("a.test.js", "require('node:test')('works', () => {})")
    project.write("node_modules/patched/index.js", "by hand")
    assert "1 test" in project.run("init").stdout
    assert project.read("node_modules/patched/index.js") == "by hand"
