#!/usr/bin/env python3
"""How often the test step and a runner's own retries fail the same planted changes. Needs pytest-rerunfailures, and
cargo-nextest on PATH.

The peers retry three times, as the step does.
"""
import argparse
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import HOLDFAST, print_header, print_row

COMMIT = "git init -q && git add -A && git -c user.name=m -c user.email=m@localhost commit -q --allow-empty -m base"
PYTHON = """import os, random, pytest
@pytest.fixture
def clean_up():
    yield
    if os.path.exists(LEFT):
        os.remove(LEFT)
LEFT = "left-behind"
def test_b_sum(clean_up):
    assert not os.path.exists(LEFT) and SUM
"""
RUST = """#[allow(dead_code)]
fn draw() -> u64 {
    use std::hash::{BuildHasher, Hasher};
    std::collections::hash_map::RandomState::new().build_hasher().finish()
}
#[test]
fn b_sum() {
    assert!(std::fs::remove_file("left-behind").is_err() && SUM);
}
"""


@dataclass
class Language:
    peer: str
    command: list[str]
    retries: list[str]
    path: str
    source: str
    flaky: str
    polluter: str
    true: str
    false: str


LANGUAGES = [
    Language("`pytest --reruns 3`", ["/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider"],
             ["--reruns", "3"],
             "test_it.py", PYTHON, "def test_a_timer():\n    assert __import__('random').random() >= 0.2\n",
             "def test_a_files():\n    open('left-behind', 'w').close()\n", "True", "False"),
    Language("`nextest --retries 3`", ["cargo", "nextest", "run", "--offline", "-j1"], ["--retries", "3"],
             "src/lib.rs", RUST,
             "#[test]\nfn a_timer() {\n    assert!(draw() % 5 != 0);\n}\n",
             '#[test]\nfn a_files() {\n    std::fs::write("left-behind", "").unwrap();\n}\n', "true", "false"),
]


def count_reds(folder: Path, argv: list[str], tries: int) -> str:
    reds = 0
    for _ in range(tries):
        (folder / "left-behind").unlink(missing_ok=True)
        reds += subprocess.run(argv, cwd=folder, capture_output=True).returncode != 0
    return f"{reds} of {tries}"


def measure(language: Language, folder: Path, tries: int) -> None:
    sound = language.source.replace("SUM", language.true)
    changes = [("breaks a test", "red", sound, language.source.replace("SUM", language.false)),
               ("adds a test that fails one time in five", "red", sound, language.flaky + sound),
               ("adds a test whose left-over file fails an old one", "red", sound, language.polluter + sound),
               ("is innocent, beside an old flake of one in five", "green",
                language.flaky + sound, language.flaky + sound + "\n")]
    (folder / "src").mkdir(parents=True)
    (folder / "Cargo.toml").write_text('[package]\nname = "planted"\nversion = "0.1.0"\nedition = "2021"\n')
    (folder / ".gitignore").write_text("target\nCargo.lock\nleft-behind\n")
    for change, right, before, after in changes:
        (folder / language.path).write_text(before)
        subprocess.run(COMMIT, shell=True, cwd=folder, check=True)
        (folder / language.path).write_text(after)
        print_row([language.peer, change, right,
                   count_reds(folder, [HOLDFAST, "test", "--base", "HEAD", "--", *language.command], tries),
                   count_reds(folder, language.command + language.retries, tries)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=10)
    tries = parser.parse_args().tries
    print_header(["Peer", "The change", "Should be", "holdfast red", "Peer red"])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOLDFAST_CACHE"] = f"{scratch}/cache"
        for number, language in enumerate(LANGUAGES):
            measure(language, Path(scratch) / str(number), tries)


if __name__ == "__main__":
    main()
