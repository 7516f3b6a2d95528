"""`cargo bench` is scheduled benchmark by benchmark, with the real harnesses."""
import os
import shutil
from pathlib import Path

import pytest

from conftest import finding, rules

REGISTRY = Path("/usr/share/cargo/registry")
pytestmark = pytest.mark.skipif(not shutil.which("cargo"), reason="cargo is not installed")

MANIFEST = """
[package]
name = "tiny"
version = "0.1.0"
edition = "2021"
[profile.bench]
opt-level = 0
"""
OWN_HARNESS = '[[bench]]\nname = "own"\nharness = false\n'

# A real measurement takes libtest up to 3 s. On one thread it prints the name first, so these finish the row,
# and the check drops libtest's own zero on the next line.
LIBTEST = """
    #![feature(test)]
    extern crate test;
    use std::io::Write;
    fn claim(nanos: u64) {
        assert!(std::path::Path::new("benches").exists());
        assert_eq!(std::env::var("FROM_CONFIG").unwrap(), "yes");
        writeln!(std::io::stdout(), "bench: {nanos} ns/iter (+/- 0)").unwrap();
    }
    #[bench] fn kept_steady(_: &mut test::Bencher) { claim(10) }
    #[bench] fn kept_work(_: &mut test::Bencher) { claim(tiny::WORK) }
    #[bench] #[ignore] fn kept_ignored(_: &mut test::Bencher) { panic!() }
    #[bench] fn filtered_out(_: &mut test::Bencher) { panic!() }
"""

# Its times are made up. The group's own settings spare Criterion 0.3 its whole seconds.
CRITERION = """
    use std::time::Duration;
    fn all(c: &mut criterion::Criterion) {
        let mut group = c.benchmark_group("g");
        group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_millis(1));
        for (name, nanos) in [("f(1)", 10), ("f(1)+", tiny::WORK)] {
            group.bench_function(name, |b| b.iter_custom(|count| {
                std::thread::sleep(Duration::from_micros(count));
                Duration::from_nanos(count * nanos)
            }));
        }
    }
    criterion::criterion_group!(benches, all);
    criterion::criterion_main!(benches);
"""


@pytest.fixture
def crate(project):
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    project.env["RUSTC_BOOTSTRAP"] = "1"
    project.write(".gitignore", "target\nCargo.lock\n")
    project.write("Cargo.toml", MANIFEST)
    set_work(project, 10)
    return project


def set_work(project, work, folder="."):
    project.write(f"{folder}/src/lib.rs", f"pub const WORK: u64 = {work};\n")


def gate(project, run, setup="true", drop="[]"):
    project.config(f"""
        speed:
          kind: bench
          setup: "{setup}"
          run: {run}
          drop: {drop}
          hold:
            "*": {{ regress: 2000% }}
    """)
    project.commit()


def verdicts(project, code, **options):
    check = project.check("check", "--base", "HEAD", code=code, **options)
    assert "run-whole" not in rules(check), check["findings"]
    return {number["name"]: number["verdict"] for number in check["numbers"] if "verdict" in number}


def test_libtest_in_a_workspace_with_a_filter_and_a_shared_target_folder(crate):
    crate.write("Cargo.toml", '[workspace]\nmembers = ["tiny"]\nresolver = "2"\n[profile.bench]\nopt-level = 0\n')
    crate.write(".cargo/config.toml", '[env]\nFROM_CONFIG = "yes"\n')
    crate.write("tiny/Cargo.toml", MANIFEST)
    crate.write("tiny/benches/sums.rs", LIBTEST)
    set_work(crate, 10, "tiny")
    gate(crate, "cargo bench kept -- --test-threads 1", drop="['^bench: +0']")
    shared = {"CARGO_TARGET_DIR": str(crate.sandbox / "shared")}
    assert verdicts(crate, 0, env=shared) == {"kept_steady": "held", "kept_work": "held"}
    set_work(crate, 10_000, "tiny")
    assert verdicts(crate, 1, env=shared) == {"kept_steady": "held", "kept_work": "broken"}


@pytest.mark.skipif(not list(REGISTRY.glob("criterion-0*")), reason="librust-criterion-dev is not installed")
def test_criterion_holds_and_then_names_the_slower_benchmark(crate):
    crate.write(".cargo/config.toml",
                f'[source.crates-io]\nreplace-with = "debian"\n[source.debian]\ndirectory = "{REGISTRY}"\n')
    crate.write("Cargo.toml", MANIFEST + OWN_HARNESS + '[dev-dependencies]\ncriterion = "*"\n')
    crate.write("benches/own.rs", CRITERION)
    # The base starts from a copy of head's build, so that Criterion is compiled once.
    crate.exec("cargo", "bench", "--no-run")
    gate(crate, "cargo bench", setup=f"test -d target || cp -a {crate.root}/target .")
    assert verdicts(crate, 0) == {"g/f(1)": "held", "g/f(1)+": "held"}
    set_work(crate, 10_000)
    assert verdicts(crate, 1) == {"g/f(1)": "held", "g/f(1)+": "broken"}
    assert not (crate.root / "target/criterion").exists()


def test_a_target_with_another_harness_is_run_whole(crate):
    crate.write("Cargo.toml", MANIFEST + OWN_HARNESS)
    crate.write("benches/own.rs", 'fn main() { println!("test own ... bench: 10 ns/iter (+/- 0)"); }\n')
    gate(crate, "cargo bench")
    check = crate.check("check", "--base", "HEAD")
    assert "tiny/bench/own" in str(finding(check, "run-whole"))
