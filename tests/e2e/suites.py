"""One small suite for each real test runner.

Every test writes its name to the file $LOG, and then behaves as the file `mode` beside it says: `picked` fails if that
holds "broken", and the test that `with_new_test` adds fails in run 3, or else on its second run in one process. Each
`picked` has an awkward name, and a neighbour whose name a careless pattern would match too.
"""
import importlib.util
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from conftest import require_header


@dataclass
class Suite:
    needs: str
    run: list
    picked: str
    files: dict
    new_test: str
    setup: str = ""
    env: dict = field(default_factory=dict)
    can: tuple = ("list", "shuffle", "twice", "shard")

    def require(self):
        if self.needs.endswith((".h", ".hpp")):
            require_header(self.needs)
        elif not (Path(self.needs).exists() if "/" in self.needs
                  else shutil.which(self.needs) or importlib.util.find_spec(self.needs)):
            pytest.skip(f"{self.needs} is not installed")

    def write(self, project, with_new_test=False):
        project.env.update(self.env, LOG=str(project.sandbox / "log"))
        for name, text in self.files.items():
            project.write(name, text.replace("NEW_TEST", self.new_test if with_new_test else ""))


def javascript(needs, run, header, can, picked="a.test.js > sums (all) > adds 1 + [2]"):
    helpers = header + """
        const fs = require('node:fs');
        const log = (name) => fs.appendFileSync(process.env.LOG, name + '\\n');
        const mode = fs.readFileSync('mode', 'utf8');
        let seen = 0;
    """
    return Suite(needs, run, picked, {
        "package.json": "{}",
        "a.test.js": helpers + """
        describe('sums (all)', () => {
          it('adds 1 + [2]', () => { log('picked'); if (mode.includes('broken')) throw new Error('wrong sum'); });
          it('adds 1 + [2] again', () => log('neighbour'));
          it('third', () => log('third'));
          it('fourth', () => log('fourth'));
          NEW_TEST
        });
        """,
        "b.test.js": helpers + "    it('other', () => log('other'));\n",
    }, """it("is new", () => {
            if (mode.includes('twice') ? seen++ : process.env.HOLDFAST_RUN === '3') throw new Error('unlucky');
          });""", can=can)


CPP = r"""
    #include <cstdlib>
    #include <fstream>
    #include <string>
    static void log(const char* name) { std::ofstream(std::getenv("LOG"), std::ios::app) << name << '\n'; }
    static bool mode(const char* word) { std::string text; std::ifstream("mode") >> text; return text == word; }
    [[maybe_unused]] static bool unlucky() {
      static int seen = 0;
      return mode("twice") ? seen++ > 0 : std::getenv("HOLDFAST_RUN") == std::string("3");
    }
"""
GOOGLETEST = CPP + """
    #include <gtest/gtest.h>
    struct Sums : testing::TestWithParam<int> {};
    TEST_P(Sums, Adds) {
      log(GetParam() == 1 ? "picked" : GetParam() == 10 ? "neighbour" : "third");
      EXPECT_FALSE(GetParam() == 1 && mode("broken"));
    }
    INSTANTIATE_TEST_SUITE_P(All, Sums, testing::Values(1, 10, 3), testing::PrintToStringParamName());
    TEST(Plain, Fourth) { log("fourth"); }
    TEST(Plain, Other) { log("other"); }
    NEW_TEST
"""
NEW_GOOGLETEST = "TEST(Plain, IsNew) {\n      EXPECT_FALSE(unlucky());\n    }"
# Each commit compiles once, whichever tree it is in.
COMPILE = 'o="$LOG.$(cksum <t.cpp | cut -d" " -f1)"; [ -e "$o" ] || c++ -o "$o" t.cpp {}; cp "$o" t'

HAS_CATCH2_3 = Path("/usr/include/catch2/catch_all.hpp").exists()
CATCH2 = "catch2/catch_test_macros.hpp" if HAS_CATCH2_3 else "catch2/catch.hpp"
CATCH2_LIBRARIES = "-lCatch2Main -lCatch2" if HAS_CATCH2_3 else "-lCatch2WithMain"
CATCH2_TESTS = CPP + f"""
    #include <{CATCH2}>""" + """
    TEST_CASE("adds 1*, [2]") { log("picked"); CHECK_FALSE(mode("broken")); }
    TEST_CASE("adds 1*, [2] again") { log("neighbour"); SUCCEED(); }
    TEST_CASE("third") { log("third"); SUCCEED(); }
    TEST_CASE("fourth") { log("fourth"); SUCCEED(); }
    TEST_CASE("other") { log("other"); SUCCEED(); }
    NEW_TEST
    """

RUST_HELPERS = """
    fn log(name: &str) {
        use std::io::Write;
        let file = std::fs::File::options().append(true).create(true).open(std::env::var("LOG").unwrap());
        file.unwrap().write_all(format!("{name}\\n").as_bytes()).unwrap();
    }
"""
RUST = {
    "Cargo.toml": '[package]\nname = "tiny"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "src/lib.rs": """
    #![cfg(test)]""" + RUST_HELPERS + """
    mod sums {
        #[test]
        fn adds() {
            super::log("picked");
            assert!(!std::fs::read_to_string("mode").unwrap().contains("broken"), "wrong sum");
        }
        #[test]
        fn adds_again() { super::log("neighbour") }
        #[test]
        fn third() { super::log("third") }
        #[test]
        fn fourth() { super::log("fourth") }
        NEW_TEST
    }
    """,
    "tests/more.rs": RUST_HELPERS + '    #[test]\n    fn other() { log("other") }\n',
}
NEW_RUST = '#[test]\n        fn is_new() { assert_ne!(std::env::var("HOLDFAST_RUN").unwrap(), "3") }'
RUST_ENV = {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")), "RUST_TEST_THREADS": "1"}

JAVA = """
    package sums;
    import java.nio.file.*;
    import org.junit.*;
    public class NAME {
      static void log(String name) throws Exception {
        Files.writeString(Path.of(System.getenv("LOG")), name + "\\n",
                          StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      }
"""
MAVEN = {
    "pom.xml": """
            <project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>x</artifactId><version>1</version>
            <properties><maven.compiler.release>11</maven.compiler.release></properties>
            <dependencies><dependency>
              <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
            </dependency></dependencies>
            <build><plugins>
              <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.0</version></plugin>
              <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.10.1</version></plugin>
              <plugin><artifactId>maven-surefire-plugin</artifactId><version>2.22.3</version>
                <!-- Debian's build waits ten seconds for a forked JVM that has already ended. -->
                <configuration><forkCount>0</forkCount></configuration></plugin>
            </plugins></build></project>
            """,
    "src/test/java/sums/ATest.java": JAVA.replace("NAME", "ATest") + """
      @Test public void adds() throws Exception {
        log("picked");
        Assert.assertNotEquals("broken", Files.readString(Path.of("mode")));
      }
      @Test public void addsAgain() throws Exception { log("neighbour"); }
      @Test public void third() throws Exception { log("third"); }
      @Test public void fourth() throws Exception { log("fourth"); }
      NEW_TEST
    }""",
    "src/test/java/sums/BTest.java": JAVA.replace("NAME", "BTest") + """
      @Test public void other() throws Exception { log("other"); }
    }""",
}
NEW_JAVA = '@Test\n      public void isNew() { Assert.assertNotEquals("3", System.getenv("HOLDFAST_RUN")); }'
# Java looks up the machine's own name, and waits for seconds where no name server answers.
JAVA_ENV = {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=/dev/null"}

SUITES = {
    "pytest": Suite("pytest", ["/usr/bin/python3", "-B", "-m", "pytest", "-x"], "test_a.TestSums.test_adds[1 + [2]]", {
        "test_a.py": """
            import os, pathlib, pytest
            MODE, SEEN = pathlib.Path("mode").read_text(), []
            def log(name):
                with open(os.environ["LOG"], "a") as file:
                    print(name, file=file)
            class TestSums:
                @pytest.mark.parametrize("name", ["picked", "neighbour"], ids=["1 + [2]", "1 + [2] again"])
                def test_adds(self, name):
                    log(name)
                    assert name != "picked" or MODE != "broken"
            def test_third(): log("third")
            def test_fourth(): log("fourth")
            NEW_TEST
            """,
        "test_b.py": "from test_a import log\ndef test_other(): log('other')\n",
    }, """def test_is_new():
                SEEN.append(1)
                assert len(SEEN) == 1 if MODE == "twice" else os.environ["HOLDFAST_RUN"] != "3\""""),
    "go": Suite("go", ["go", "test", "./..."], "tiny.TestSums/adds_1_+_[2]", {
        "go.mod": "module tiny\ngo 1.19\n",
        "a_test.go": """
            package tiny
            import ("os"; "testing")
            var seen int
            func log(name string) {
              file, _ := os.OpenFile(os.Getenv("LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
              file.WriteString(name + "\\n")
            }
            func mode(word string) bool { text, _ := os.ReadFile("mode"); return string(text) == word }
            func TestSums(t *testing.T) {
              t.Run("adds 1 + [2]", func(t *testing.T) { log("picked"); if mode("broken") { t.Error("wrong sum") } })
              t.Run("adds 1 + [2] again", func(t *testing.T) { log("neighbour") })
            }
            func TestThird(t *testing.T) { log("third") }
            func TestFourth(t *testing.T) { log("fourth") }
            func TestOther(t *testing.T) { log("other") }
            NEW_TEST
            """,
    }, """func TestIsNew(t *testing.T) {
              seen++
              if mode("twice") && seen > 1 || !mode("twice") && os.Getenv("HOLDFAST_RUN") == "3" { t.Error("unlucky") }
            }""", env={"GOCACHE": os.environ.get("GOCACHE", str(Path.home() / ".cache/go-build"))}),
    "node": javascript("node", ["node", "--test"], "        const { describe, it } = require('node:test');",
                       ("shuffle", "shard"), "sums (all) > adds 1 + [2]"),
    "jest": javascript("jest", ["jest", "--runInBand"], "", ("list", "shuffle", "shard")),
    "vitest": javascript("vitest", ["vitest", "--globals", "--no-file-parallelism"], "", ("list", "shuffle", "shard")),
    "mocha": javascript("mocha", ["mocha", "--bail", "a.test.js", "b.test.js"], "",
                        ("list", "shuffle", "twice", "shard")),
    "rspec": Suite("rspec", ["rspec", "--fail-fast"], "spec/a_spec.rb > sums (all) > adds 1 + [2]", {
        "spec/a_spec.rb": """
            def log(name) = File.write(ENV['LOG'], "#{name}\\n", mode: 'a')
            MODE, SEEN = File.read('mode'), []
            RSpec.describe 'sums (all)' do
              it('adds 1 + [2]') { log('picked'); expect(MODE).not_to eq('broken') }
              it('adds 1 + [2] again') { log('neighbour') }
              it('third') { log('third') }
              it { log('fourth') }
              NEW_TEST
            end
            """,
        "spec/b_spec.rb": "RSpec.describe('more') { it('other') { log('other') } }\n",
    }, """it 'is new' do
                expect(MODE == 'twice' ? (SEEN << 1).size > 1 : ENV['HOLDFAST_RUN'] == '3').to be(false)
              end"""),
    "cargo": Suite("cargo", ["cargo", "test", "--offline"], "tiny > sums::adds", RUST, NEW_RUST, env=RUST_ENV,
                   can=("list", "shuffle", "shard")),
    "nextest": Suite("cargo-nextest", ["cargo", "nextest", "run", "--offline"], "tiny.sums::adds", RUST, NEW_RUST,
                     env=RUST_ENV, can=("list", "shard")),
    "googletest": Suite("gtest/gtest.h", ["./t"], "All/Sums.Adds/1", {"t.cpp": GOOGLETEST}, NEW_GOOGLETEST,
                        COMPILE.format("-lgtest -lgtest_main")),
    "catch2": Suite(CATCH2, ["./t"], "t.global.adds 1*, [2]", {"t.cpp": CATCH2_TESTS},
                    'TEST_CASE("is new") {\n      CHECK_FALSE(unlucky());\n    }', COMPILE.format(CATCH2_LIBRARIES),
                    can=("list", "shuffle", "shard")),
    # The new test is one of several inside a program, which CTest knows only as a whole.
    "ctest": Suite("gtest/gtest.h", ["ctest"], "adds 1 + 2", {"t.cpp": GOOGLETEST, "CTestTestfile.cmake": """
        add_test([[adds 1 + 2]] ./t --gtest_filter=*/1)
        add_test([[adds 1 + 2 again]] ./t --gtest_filter=*/10)
        add_test(is-new ./t --gtest_filter=*/3:Plain.*)
        """}, NEW_GOOGLETEST, COMPILE.format("-lgtest -lgtest_main"), can=("list", "shard")),
    "surefire": Suite("/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin/2.22.3",
                      ["mvn", "-B", "-o", "-Dmaven.repo.local=/usr/share/maven-repo", "test"], "sums.ATest.adds",
                      MAVEN, NEW_JAVA, env=JAVA_ENV, can=()),
}
