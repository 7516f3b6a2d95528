#!/usr/bin/env python3
"""How often `holdfast why` names the cause that was planted in a real GoogleTest or pytest suite.

Prints a Markdown table, and exits with 1 if a case misses its target. Needs a C++ compiler, GoogleTest and pytest.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import HOLDFAST, print_header, print_row

MOST_RUNS_FOR_AN_ORDER = 40

# One program holds every GoogleTest case, and $ZOO picks the fault. The victim is test 60 of 200.
GOOGLETEST = r"""
#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <ctime>
#include <random>
#include <string>

static const std::string zoo = getenv("ZOO");
static bool polluted = false, prepared = false;

static void victim() {
  if (zoo == "polluter") EXPECT_FALSE(polluted);
  if (zoo == "state-setter") EXPECT_TRUE(prepared);
  if (zoo == "random") EXPECT_GE(std::mt19937(testing::UnitTest::GetInstance()->random_seed())() % 10, 3u);
  if (zoo == "coin") EXPECT_GE(std::random_device()() % 10, 3u);
  if (zoo == "load") {
    const auto start = std::chrono::steady_clock::now();
    for (const auto end = clock() + CLOCKS_PER_SEC / 200; clock() < end;) {}
    EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(22));
  }
  if (zoo == "fixed-path" || zoo == "leftover") {
    const std::string path = std::string(getenv(zoo == "leftover" ? "TMPDIR" : "ZOO_FOLDER")) + "/zoo.lock";
    ASSERT_GE(open(path.c_str(), O_CREAT | O_EXCL, 0600), 0);
    usleep(20000);
    if (zoo == "fixed-path") unlink(path.c_str());
  }
  if (zoo == "time-zone") {
    const time_t evening = 1700000000;
    EXPECT_EQ(localtime(&evening)->tm_mday, 14);
  }
}

struct Numbered : testing::Test {
  explicit Numbered(int number) : number(number) {}
  void TestBody() override {
    if (number == 23) prepared = true;
    if (number == 60) victim();
    if (number == 137) polluted = true;
  }
  int number;
};

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (int number = 0; number < 200; ++number) {
    testing::RegisterTest(("Suite" + std::to_string(number / 10)).c_str(), ("Test" + std::to_string(number)).c_str(),
                          nullptr, nullptr, __FILE__, __LINE__, [=] { return new Numbered(number); });
  }
  return RUN_ALL_TESTS();
}
"""

PYTEST = """
import pytest

settings = {"mode": "fast"}


@pytest.mark.parametrize("number", range(199))
def test_other(number):
    if number == 77:
        settings["mode"] = "slow"


def test_victim():
    assert settings["mode"] == "fast"
"""


@dataclass
class Case:
    name: str
    planted: str
    expected: str
    culprit: str = ""
    tries: int = 10
    in_pytest: bool = False


CASES = [
    Case("polluter", "a polluter among 200 tests", "ORDER", "Suite13.Test137"),
    Case("state-setter", "a missing state-setter", "ORDER", "Suite2.Test23"),
    Case("load", "a tight timeout", "LOAD"),
    Case("random", "an unseeded random", "SEED"),
    Case("fixed-path", "a fixed temporary path, removed after use", "PARALLEL"),
    Case("leftover", "a fixed name in TMPDIR, left behind", "TEMPORARY-FOLDER"),
    Case("time-zone", "a date in local time", "TIME-ZONE"),
    Case("coin", "a coin flip", "UNKNOWN", tries=20),
    Case("pytest-polluter", "a polluter among 200 tests", "ORDER", "test_zoo.test_other[77]", 2, in_pytest=True),
]


def ask_why(case: Case, folder: Path, seed: int) -> dict[str, Any]:
    subject = ["test_victim", "--", os.environ.get("HOLDFAST_PYTHON", "/usr/bin/python3"), "-m", "pytest", "-q"]
    env = {**os.environ, "ZOO": case.name, "ZOO_FOLDER": str(folder), "TZ": "UTC",
           "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([HOLDFAST, "why", "--json", "--seed", str(seed),
                           *(subject if case.in_pytest else ["Suite6.Test60", "--", "./zoo"])],
                          cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    check: dict[str, Any] = json.loads(done.stdout)["checks"][0]
    return check


def measure(case: Case, folder: Path, tries: int) -> bool:
    start = time.monotonic()
    right, runs, narrowing = 0, [], []
    for attempt in range(tries):
        check = ask_why(case, folder, 1 + 4999 * attempt)
        facts = {fact["label"]: fact["value"] for fact in check["facts"]}
        culprit = facts.get("polluter", facts.get("state-setter", ""))
        right += check["result"] == case.expected and culprit == case.culprit
        runs.append(check["runs"])
        if culprit:
            narrowing.append(int(facts["narrowed in"].split()[0]))
    print_row([case.planted, "pytest" if case.in_pytest else "GoogleTest", case.expected, f"{right} of {tries}",
               max(runs), max(narrowing, default=""), f"{(time.monotonic() - start) / tries:.1f} s"])
    needed = 0.95 if case.expected == "UNKNOWN" else 0.9
    return right >= needed * tries and (not narrowing or max(runs) <= MOST_RUNS_FOR_AN_ORDER)


def main() -> int:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--tries", type=int, help="default: 10, but 20 for the coin flip and 2 in pytest")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(names):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "zoo.cpp").write_text(GOOGLETEST)
        (folder / "test_zoo.py").write_text(PYTEST)
        subprocess.run([os.environ.get("CXX", "c++"), "zoo.cpp", "-o", "zoo", "-lgtest", "-pthread"],
                       cwd=folder, check=True)
        print_header(["Planted", "Runner", "Right answer", "Given", "Most runs", "Most runs to narrow", "Mean time"])
        chosen = [case for case in CASES if case.name in (options.cases or names)]
        met = [measure(case, folder, options.tries or case.tries) for case in chosen]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
