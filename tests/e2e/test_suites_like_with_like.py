"""What is compared must be the same benchmark, all of it, and with all that the user asked for."""
import pytest
from conftest import finding, require, require_header, rules

GO_TEST = """
    package m
    import "testing"
    var kept []byte
    func BenchmarkWork(b *testing.B) { for i := 0; i < b.N; i++ { for range %s { Work() } } }
"""


@pytest.fixture
def go(project):
    require("go")
    project.write("go.mod", "module m\ngo 1.19\n")
    project.write("m.go", "package m\nvar buffer []byte\nfunc Work() { buffer = buffer[:0] }\n")
    project.write("m_test.go", GO_TEST % "[1]int{}")
    return project


def test_init_gates_allocations_by_a_rule_of_their_own(go):
    go.run("init", "--no-run")
    go.write("holdfast.yml", go.read("holdfast.yml").replace('"*": { regress: 5%', '"*": { regress: 900000%'))
    go.commit()
    go.write("m.go", "package m\nvar buffer []byte\nfunc Work() { buffer = make([]byte, 64) }\n")
    check = go.check("check", "speed", "--base", "HEAD", env={"GOFLAGS": "-benchtime=100000x"}, code=1)
    assert [each["name"] for each in check["numbers"] if each.get("verdict") == "broken"] == ["BenchmarkWork:allocs"]


def test_goflags_reach_the_benchmarks(go):
    go.config("c: {kind: bench, run: [go, test, -bench, ., -benchtime, 1000x], env: {GOFLAGS: -benchmem}, "
              "measure: all, hold: {'*:allocs': {regress: 0%}}}")
    go.commit()
    assert go.check("check", "--base", "HEAD")["result"] == "HELD"


@pytest.mark.parametrize("edits_benchmark", [True, False])
def test_a_benchmark_that_was_given_more_work_is_called_changed(go, edits_benchmark):
    work = "package m\nvar sink int\nfunc Work() { for i := 0; i < %d; i++ { sink = sink*31 + i } }\n"
    go.write("m.go", work % 1000)
    go.config("c: {kind: bench, run: [go, test, -bench, ., -benchtime, 200x], explain: false, "
              "hold: {'*': {regress: 400%}}}")
    go.commit()
    go.write(*(("m_test.go", GO_TEST % "[50]int{}") if edits_benchmark else ("m.go", work % 50000)))
    assert ("overlay" in go.run("check", "--base", "HEAD", code=1).stdout) == edits_benchmark


def test_a_google_benchmark_with_a_bracket_in_its_name_is_selected_and_its_results_file_is_whole(project):
    require_header("benchmark/benchmark.h")
    project.write("b.cpp", """
        #include <benchmark/benchmark.h>
        template <class T> void BM_Make(benchmark::State& state) {
          for (auto _ : state) { T value{}; benchmark::DoNotOptimize(value); }
        }
        BENCHMARK_TEMPLATE(BM_Make, char[64]);
        BENCHMARK_TEMPLATE(BM_Make, int);
        BENCHMARK_MAIN();
        """)
    project.exec("c++", "b.cpp", "-lbenchmark", "-pthread", "-o", "bench")
    project.write(".gitignore", "out.json")
    project.config("c: {kind: bench, run: [./bench, --benchmark_out=out.json, --benchmark_min_time=0.01], "
                   "measure: all, hold: {'*': {regress: 900%}}}")
    project.commit()
    assert "run-whole" not in rules(project.check("check", "--base", "HEAD"))
    assert project.read("out.json").count('"run_name"') == 2


@pytest.mark.parametrize("time, code", [(100, 0), (300, 1)])
def test_a_renamed_number_is_still_compared(project, time, code):
    project.config("c: {kind: bench, run: cat out, hold: {'*': {regress: 5%}}}")
    project.write("out", "parse: 100 ms\nprint: 50 ms\n")
    project.commit()
    project.write("out", f"parse_json: {time} ms\nprint: 50 ms\n")
    assert "parse_json" in finding(project.check("check", "--base", "HEAD", code=code), "number-renamed")["message"]


def test_the_profile_under_npm_run_is_of_the_benchmark(project):
    require("npm")
    script = """
        function spin(n) { let h = 1; for (let i = 0; i < n; i++) h = (h * 31 + i) | 0; return h; }
        const rounds = %d;
        spin(rounds * 2e6);
        console.log(`parse: ${rounds * 2}.000 ms`);
        """
    project.write("package.json", '{"scripts": {"bench": "node workload.js"}}')
    project.write("workload.js", script % 1)
    project.config("speed: {kind: bench, run: [npm, run, bench], hold: {parse: {regress: 5%}}}")
    project.commit()
    project.write("workload.js", script % 30)
    project.run("check", "--base", "HEAD", "--out", "../reports", code=1)
    profiles = list((project.sandbox / "reports/profiles/speed").glob("*.cpuprofile"))
    assert ["workload.js" in each.read_text() for each in profiles] == [True, True]
