"""Separate CMake projects that use the installed package. Every path in them has a space."""
import json
import re
import shutil

import pytest
from conftest import ROOT, SANITIZED
from installing import BUILD, install
from sample_gate import write_sample_step

# Stands in for a compiled target, so that most projects here need no compiler.
SCRIPT_TARGET = """
add_executable(app IMPORTED)
set_target_properties(app PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_SOURCE_DIR}/app")
"""
CHECKS = """
version: 1
checks:
  the speed: {kind: bench, run: cat speed, tags: [quick, nightly], hold: {p50: {max: 40 ms}}}
  unit: {kind: flake, run: "true", runs: 2, tags: [quick]}
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"))


def engine_libraries(prefix):
    """CMake options for the same libraries as the engine was built with."""
    cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
    return [f"-DCMAKE_PREFIX_PATH={prefix};{cache.get('CMAKE_PREFIX_PATH', '')}",
            f"-DCMAKE_CXX_STANDARD_LIBRARIES={cache.get('CMAKE_CXX_STANDARD_LIBRARIES', '')}"]


class Consumer:
    def __init__(self, project, prefix):
        self.project, self.prefix, self.build = project, prefix, project.root / "the build"

    def write(self, name, content):
        return self.project.write(f"the source/{name}", content)

    def configure(self, body, *options, languages="NONE", components="", generator="Ninja", code=0):
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.21)
project(consumer {languages})
enable_testing()
find_package(holdfast 0.1 REQUIRED {components})
{body}""")
        return self.project.exec("cmake", "-S", "the source", "-B", self.build, "-G", generator,
                                 f"-DCMAKE_PREFIX_PATH={self.prefix}", *options, code=code)

    def make(self, *options):
        self.project.exec("cmake", "--build", self.build, *options)

    def ctest(self, *options, code=0):
        done = self.project.exec("ctest", "--test-dir", self.build, "--output-on-failure", *options, code=code)
        self.output = done.stdout + done.stderr
        return dict(re.findall(r"Test +#\d+: (.+?) \.+[ *]*(Passed|Failed|Skipped|Not Run)", done.stdout))

    def judged(self):
        """Runs a check that has `--out out`, and returns it. An earlier run's report cannot stand in."""
        report = self.build / "out/report.json"
        report.unlink(missing_ok=True)
        self.ctest(code=None)
        return json.loads(report.read_text())["checks"][0]

    def properties(self):
        listing = json.loads(self.project.exec("ctest", "--test-dir", self.build, "--show-only=json-v1").stdout)
        return {test["name"]: {each["name"]: each["value"] for each in test["properties"]} for test in listing["tests"]}


@pytest.fixture
def consumer(project, prefix):
    project.env["PATH"] = project.env["PATH"].split(":", 1)[1]  # only the installed holdfast may be found
    return Consumer(project, prefix)


def test_discovered_checks_go_green_and_then_red(consumer):
    consumer.write("holdfast.yml", CHECKS)
    consumer.write("speed", "p50: 37 ms\n")
    consumer.configure("holdfast_discover_checks()")
    assert consumer.ctest() == {"holdfast.the speed": "Passed", "holdfast.unit": "Passed"}
    tests = consumer.properties()
    assert tests["holdfast.the speed"]["LABELS"] == ["bench", "holdfast", "nightly", "quick"]
    assert tests["holdfast.the speed"]["RUN_SERIAL"] and "RUN_SERIAL" not in tests["holdfast.unit"]
    assert tests["holdfast.unit"]["RESOURCE_LOCK"] == tests["holdfast.the speed"]["RESOURCE_LOCK"]

    consumer.write("speed", "p50: 95 ms\n")
    consumer.write("holdfast.yml", CHECKS + "  added: {kind: flake, run: 'true', runs: 2}\n")
    assert consumer.ctest(code=8) == {
        "holdfast.the speed": "Failed", "holdfast.unit": "Passed", "holdfast.added": "Passed"}
    assert "95 ms" in consumer.output


def test_the_options_of_discovery(consumer):
    consumer.write("ci/gate.yml", CHECKS.replace("cat speed", "echo $SPEED"))
    consumer.configure("""holdfast_discover_checks(CONFIG ci/gate.yml TEST_PREFIX "gate/" TAGS nightly LABELS mine
        PARALLEL ENVIRONMENT "SPEED=p50: 3 ms" OTHER=1 EXTRA_ARGS --junit "a report.xml" PROPERTIES TIMEOUT 500)""")
    assert consumer.ctest("-L", "mine") == {"gate/the speed": "Passed"}
    assert (consumer.build / "a report.xml").exists()
    [properties] = consumer.properties().values()
    assert properties["TIMEOUT"] == 500 and "RESOURCE_LOCK" not in properties


@pytest.mark.parametrize("checks, options, cause", [
    (CHECKS.replace("runs:", "rnus:"), "", "rnus"),
    (None, "", "there is no"),
    (CHECKS, "TAGS slow", "no check has the tag 'slow'"),
])
def test_a_configuration_error_is_a_failing_test(consumer, checks, options, cause):
    if checks:
        consumer.write("holdfast.yml", checks)
    consumer.configure(f"holdfast_discover_checks({options})")
    assert consumer.ctest("-L", "holdfast", code=8) == {"holdfast.configuration": "Failed"}
    assert cause in consumer.output


def test_a_skipped_check_is_a_skipped_test_and_no_subject_can_claim_to_be_one(consumer):
    consumer.write("holdfast.yml", """
        version: 1
        checks:
          idle: {kind: flake, run: "false", paths: [src]}
          loud: {kind: flake, runs: 2, run: "echo; echo 'RESULT: skipped (1 skipped)'; exit 1"}
        """)
    consumer.write("src/unchanged", "")
    consumer.project.write(".gitignore", "the build\n")
    consumer.configure("holdfast_discover_checks()")
    consumer.project.commit()
    consumer.project.commit()
    assert consumer.ctest(code=8) == {"holdfast.idle": "Skipped", "holdfast.loud": "Failed"}
    assert "RESULT: skipped" in consumer.output


def test_every_kind_on_a_compiled_target_in_each_configuration(consumer):
    source = r"""
        #include <cstdio>
        int main(int, char** argv) { return std::printf("p50: %d ms\n", SPEED) < 0 || !std::fopen(argv[1], "r"); }
        """
    consumer.write("app.cpp", source)
    consumer.write("the data", "")
    consumer.write("holdfast.yml", """
        version: 1
        checks: {found: {kind: bench, run: '"$APP" "the data"', hold: {p50: {max: 40 ms}}}}
        """)
    consumer.configure("""
        add_executable(app app.cpp)
        target_compile_definitions(app PRIVATE SPEED=$<IF:$<CONFIG:Release>,37,95>)
        set(data "${CMAKE_CURRENT_SOURCE_DIR}/the data")
        holdfast_add_check(speed KIND bench TARGET app ARGS "${data}" HOLD p50 MAX "40 ms" RUNS 3 TAGS quick)
        holdfast_add_check(steady KIND flake TARGET app ARGS "the data" RUNS 2
                           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}$<$<CONFIG:Debug>:/..>")
        holdfast_add_check(same KIND record TARGET app ARGS "${data}")
        holdfast_discover_checks(ENVIRONMENT "APP=$<TARGET_FILE:app>")
        """, languages="CXX", generator="Ninja Multi-Config")
    consumer.make("--config", "Debug")
    consumer.make("--config", "Release", "--target", "holdfast-update")
    names = [f"holdfast.{name}" for name in ("found", "speed", "steady", "same")]
    assert consumer.ctest("-C", "release") == dict.fromkeys(names, "Passed")
    assert consumer.ctest("-C", "Debug", code=8) == dict.fromkeys(names, "Failed")
    assert "RESULT: untrusted" not in consumer.output
    assert consumer.ctest(code=8)["holdfast.configuration"] == "Not Run"


def test_the_test_step_runs_from_holdfast_yml_and_on_a_target(consumer):
    project = consumer.project
    write_sample_step(project)
    project.write(".gitignore", "the build\n")
    consumer.write("app", f'#!/bin/sh\nexec "{project.root}/suite"\n')
    consumer.configure(SCRIPT_TARGET + """
        holdfast_discover_checks(CONFIG ../holdfast.yml EXTRA_ARGS --base HEAD --strict)
        holdfast_add_check(unit KIND test TARGET app RETRIES 2 STRICT ON
                           QUARANTINE timer UNTIL 2999-01-01 REASON late OWNER timers TICKET T-7)""")
    project.commit()
    assert consumer.ctest("-V") == {"holdfast.tests": "Passed", "holdfast.unit": "Passed"}
    assert "[known-flake]" in consumer.output and "T-7" in consumer.output
    project.write("data.txt", "large\n")
    assert consumer.ctest(code=8) == {"holdfast.tests": "Failed", "holdfast.unit": "Failed"}
    assert "passes on the base" in consumer.output


def test_a_record_lives_with_the_source_and_fits_another_build_folder(consumer):
    consumer.write("app", '#!/bin/sh\ncat "$1" total | tee "$2"\n')
    consumer.write("head", "total:\n")
    consumer.write("total", "12\n")
    lists = SCRIPT_TARGET + """
        holdfast_add_check(sum KIND record TARGET app WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" FILES sum.txt
                           ARGS "${CMAKE_CURRENT_SOURCE_DIR}/head" "${CMAKE_CURRENT_BINARY_DIR}/sum.txt")"""
    consumer.configure(lists)
    assert consumer.ctest(code=8) == {"holdfast.sum": "Failed"}
    assert re.search(r"Next: .*holdfast update .*--config .*holdfast-sum.yml", consumer.output)
    consumer.make("--target", "holdfast-update-sum")
    assert str(consumer.project.root) not in consumer.project.read("the source/records/sum.json")

    shutil.rmtree(consumer.build)
    consumer.build = consumer.project.sandbox / "elsewhere"
    consumer.configure(lists)
    assert consumer.ctest() == {"holdfast.sum": "Passed"}
    consumer.write("total", "13\n")
    assert consumer.ctest(code=8) == {"holdfast.sum": "Failed"}
    assert "13" in consumer.output


@pytest.mark.parametrize("kind", ["flake", "record"])
def test_words_reach_the_subject_as_they_were_written(consumer, kind):
    words = ["two words", "", "a;b", "[", "it's", '"q"', "back\\slash", "$HOME", "`id`", "# x: y", "é\tü\nz", "null"]
    consumer.write("app", '#!/bin/sh\nprintf "<%s>" "$@" "$VALUE" > seen\n')
    quoted = " ".join(f"[==[{word}]==]" for word in words)
    consumer.configure(SCRIPT_TARGET + f"""
        holdfast_add_check(words KIND {kind} TARGET app ARGS {quoted} ENVIRONMENT [==[VALUE=a="b;c"]==])""")
    if kind == "record":
        consumer.make("--target", "holdfast-update")
    assert consumer.ctest() == {"holdfast.words": "Passed"}
    assert (consumer.build / "seen").read_text() == "".join(f"<{word}>" for word in [*words, 'a="b;c"'])


def test_rules_quarantine_and_further_yaml(consumer):
    consumer.write("app", """
        #!/bin/sh
        [ "$1" = tap ] || exec echo "slow: 90 ms, fast: 10 ms"
        echo 1..1; [ "$HOLDFAST_RUN" = 1 ] && echo "not ok 1 - racy" && exit 1; echo "ok 1 - racy"
        """)
    consumer.configure(SCRIPT_TARGET + r"""
        holdfast_add_check(ratio KIND bench TARGET app HOLD gain RATIO slow fast MIN 3
                           HOLD own MATCH [[fast: (\d+ ms)]] MAX 20ms)
        holdfast_add_check(ratio-red KIND bench TARGET app HOLD gain RATIO slow fast MIN 30)
        holdfast_add_check(excused KIND flake TARGET app ARGS tap
                           QUARANTINE racy UNTIL 2999-01-01 REASON "a race" RUNS 3)
        holdfast_add_check(racy KIND flake TARGET app ARGS tap RUNS 3)
        holdfast_add_check(yaml KIND bench TARGET app YAML "hold:\n  fast: {max: 2 ms}")
        holdfast_add_check(mistaken KIND bench TARGET app RUNS many)""")
    assert consumer.ctest(code=8) == {
        "holdfast.ratio": "Passed", "holdfast.ratio-red": "Failed", "holdfast.excused": "Passed",
        "holdfast.racy": "Failed", "holdfast.yaml": "Failed", "holdfast.mistaken": "Failed"}
    assert consumer.output.count("RESULT: broken") == 3 and "many" in consumer.output
    assert f"--config '{consumer.build}/holdfast-racy.yml'" in consumer.output


# Its cost is a header's number, times the one in a data file, times a setting of the build folder.
COSTLY_APP = r"""
#include <stdio.h>
#include "cost.h"
int main(int count, char** words) {
  int data = 0;
  if (count < 2 || fscanf(fopen(words[1], "r"), "%d", &data) != 1) return 1;
  printf("size: %d B\n", COST * data * FACTOR);
}
"""


def test_regress_builds_each_side_with_this_builds_settings(consumer):
    project = consumer.project
    consumer.build = project.sandbox / "outside the repository"
    consumer.write("bench/app.c", COSTLY_APP)
    consumer.write("include/cost.h", "#define COST 10\n")
    consumer.write("bench/data", "1")
    target = """
        add_executable(app app.c)
        target_include_directories(app PRIVATE "${HEADERS}")
        target_compile_definitions(app PRIVATE FACTOR=${FACTOR})
        """
    consumer.write("bench/CMakeLists.txt", target)

    def configure(factor):
        consumer.configure("add_subdirectory(bench)", f"-DFACTOR={factor}", '-DODD=a"b\\;${c}',
                           f"-DHEADERS={project.root}/the source/include",
                           languages="C", components="COMPONENTS holdfast")

    def sizes(code):
        consumer.ctest(code=code)
        [check] = json.loads((consumer.build / "bench/out/report.json").read_text())["checks"]
        assert (project.root / "the source/bench" / check["command"][0]).is_file(), "or no harness is recognised"
        [size] = [number for number in check["numbers"] if number["name"] == "size"]
        return check["verdict"], size["comparison"]["baseMedian"], size["median"]

    configure(1)
    project.commit()
    # The base does not have the check yet.
    consumer.write("bench/CMakeLists.txt", target + """
        holdfast_add_check(size KIND bench TARGET app ARGS "${CMAKE_CURRENT_SOURCE_DIR}/data" HOLD size REGRESS 5%
                           HOLD binary SIZE $<TARGET_FILE:app> REGRESS 50% EXTRA_ARGS --base HEAD --out out)""")
    configure(1)
    assert sizes(0) == ("held", 10, 10)
    assert project.git("status", "--porcelain") == 'M "the source/bench/CMakeLists.txt"'
    consumer.write("bench/data", "2")
    assert sizes(8) == ("broken", 10, 20)
    consumer.write("include/cost.h", "#define COST 30\n")
    configure(2)
    assert sizes(8) == ("broken", 20, 120)


@pytest.mark.parametrize("build", ["the source/build", "../outside"])
def test_paths_skip_a_check_until_they_or_the_check_change(consumer, build):
    project = consumer.project
    consumer.build = (project.root / build).resolve()
    project.write(".gitignore", "build/\n")
    consumer.write("app", "#!/bin/sh\necho size: 5 B | tee size.txt\n")
    consumer.write("src/a.c", "")
    lists = SCRIPT_TARGET + """
        holdfast_add_check(size KIND bench TARGET app REPORT size.txt HOLD size MAX 1B PATHS src/*.c)
        holdfast_add_check(same KIND record TARGET app PATHS src)"""
    consumer.configure(lists)
    consumer.make("--target", "holdfast-update")
    project.commit()
    project.write("notes.txt", "")
    project.commit()
    record = "Passed" if build == "../outside" else "Skipped"
    assert consumer.ctest("-V") == {"holdfast.size": "Skipped", "holdfast.same": record}
    assert "paths-unmatched" not in consumer.output
    consumer.write("src/a.c", "changed")
    assert consumer.ctest(code=8) == {"holdfast.size": "Failed", "holdfast.same": "Passed"}
    assert "RESULT: broken" in consumer.output
    consumer.write("src/a.c", "")
    consumer.configure(lists.replace("1B", '9B ACCEPT size REASON "it grew"'))
    assert consumer.ctest()["holdfast.size"] == "Passed"


def test_the_accept_entry_of_a_red_report_can_be_pasted_and_lapses_once_it_is_in_the_base(consumer):
    def verdict(cost, entry=""):
        consumer.write("app.c", f'#include <stdio.h>\nint main(void) {{ puts("size: {cost} B"); }}\n')
        consumer.configure("add_executable(app app.c)\nholdfast_add_check(size KIND bench TARGET app HOLD size "
                           f"REGRESS 5% {entry} EXTRA_ARGS --base HEAD --out out)", languages="C",
                           components="COMPONENTS holdfast")
        return consumer.judged()

    consumer.build = consumer.project.sandbox / "outside"
    consumer.project.commit()
    verdict(10)
    consumer.project.commit()
    entry = verdict(20)["next"].split("`")[-2]
    assert verdict(20, entry)["verdict"] == "held"
    consumer.project.commit()
    assert verdict(40, entry)["verdict"] == "broken"


@pytest.mark.parametrize("outside", [False, True], ids=["build folder in the repository", "elsewhere"])
def test_a_change_that_loosens_a_check_is_judged_by_the_bases_limits(consumer, outside):
    def check(cost, limit, more=""):
        consumer.write("app", f"#!/bin/sh\necho 'size: {cost} B'\n").chmod(0o755)
        consumer.write("limits.cmake", f'set(limit "{limit} B")')
        consumer.configure(SCRIPT_TARGET + 'include(limits.cmake)\nholdfast_add_check(size KIND bench TARGET app '
                           f'HOLD size MAX "${{limit}}" {more} EXTRA_ARGS --out out)')
        return consumer.judged()

    if outside:
        consumer.build = consumer.project.sandbox / "outside"
    consumer.project.write(".gitignore", "the build\n")
    consumer.project.commit()
    check(10, 15)
    consumer.project.commit()
    assert [(each["verdict"], each["findings"]) for each in [check(11, 15)]] == [("held", [])]
    unneeded = check(11, 25)
    assert (unneeded["verdict"], [each["subject"] for each in unneeded["findings"]]) == ("held", ["hold.size.max"])
    needed = check(20, 25)
    assert needed["verdict"] == "broken"
    assert check(20, 25, needed["next"].split("`")[-2])["verdict"] == "held"
    assert check(20, 25, 'ACCEPT_CHECK "a larger table"')["verdict"] == "held"
    assert check(20, 15, "REQUIRED OFF")["result"] == "SIDELINED"


def test_a_test_step_with_paths_blames_by_the_bases_own_build(consumer):
    consumer.build = consumer.project.sandbox / "outside"
    source = '#include <stdio.h>\nint main(void) { puts("1..1\\n%s - sum"); return %d; }\n'
    consumer.write("unit.c", source % ("ok", 0))
    consumer.configure("add_executable(unit unit.c)\nholdfast_add_check(unit KIND test TARGET unit PATHS *.c)",
                       languages="C", components="COMPONENTS holdfast")
    consumer.project.commit()
    consumer.write("unit.c", source % ("not ok", 1))
    assert consumer.ctest(code=8) == {"holdfast.unit": "Failed"}
    assert "passes on the base" in consumer.output


@pytest.mark.parametrize("arguments, message", [
    ("x KIND bench", "KIND and TARGET are required"),
    ("KIND bench TARGET app", "expected a name"),
    ("x KIND bench TARGET app HOLD p50 MAX 40 ms", "unexpected argument 'ms'"),
    ("x KIND bench TARGET app HOLD p50 MAX", "MAX needs a value"),
    ("x KIND bench TARGET app SETUP make", "holdfast_discover_checks"),
    ("x KIND bench TARGET app HOLD p50 REGRESS 5%", "cannot be imported"),
    ("x KIND bench TARGET later ARGS $<TARGET_FILE:app> HOLD p50 REGRESS 5%", "would give the base this build"),
    ("x KIND bench TARGET app ARGS --quick MAX 4", "MAX must follow HOLD"),
    ("x KIND bench TARGET app RUNS 3 RUNS 4", "RUNS is given twice"),
])
def test_a_mistaken_call_stops_cmake(consumer, arguments, message):
    done = consumer.configure(SCRIPT_TARGET + f"holdfast_add_check({arguments})", code=1)
    assert message in " ".join(done.stderr.split())


def test_only_the_engine_needs_development_files(consumer):
    consumer.project.env["PKG_CONFIG_LIBDIR"] = str(consumer.project.root)
    consumer.configure("add_library(fmt::fmt INTERFACE IMPORTED)", languages="CXX")
    done = consumer.configure("", languages="CXX", components="COMPONENTS engine", code=1)
    assert "development files of fmt" in " ".join(done.stderr.split())


def test_naming_only_the_program_skips_the_engine(consumer):
    report = "if(TARGET holdfast::engine)\nmessage(engine)\nendif()"
    options = engine_libraries(consumer.prefix)
    named = consumer.configure(report, *options, languages="CXX", components="COMPONENTS holdfast")
    assert "engine" not in named.stderr
    assert "engine" in consumer.configure(report, *options, languages="CXX").stderr


def test_installed_headers_need_only_each_other_and_the_standard_library(project, prefix):
    headers = list((prefix / "include").rglob("*.hpp"))
    project.write("all.cpp", "".join(f"#include <{path.relative_to(prefix / 'include')}>\n" for path in headers))
    needed = project.exec("c++", "-std=c++20", "-I", prefix / "include", "-M", "all.cpp").stdout
    assert "holdfast/report/model.hpp" in needed
    assert not re.findall(r"include/(?:boost|CLI|fmt|git2|nlohmann|openssl|pugi|re2|yaml-cpp)\S*", needed)


@pytest.mark.skipif(SANITIZED, reason="a sanitized library links only into a sanitized program")
def test_the_library_example_builds_against_the_installed_engine(project, prefix):
    shutil.copytree(ROOT / "examples/library", project.root / "the example")
    project.exec("cmake", "-S", "the example", "-B", "build", "-G", "Ninja", *engine_libraries(prefix))
    project.exec("cmake", "--build", "build")
    assert "RESULT: FLAKY" in project.exec(project.root / "build/library_example").stdout
