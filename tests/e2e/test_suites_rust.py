"""`cargo bench` is scheduled benchmark by benchmark, with the real harnesses."""
import os
import shutil
from pathlib import Path

import pytest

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
LIBTEST = """
    #![feature(test)]
    extern crate test;
    fn pause(b: &mut test::Bencher, micros: u64) {
        assert!(std::path::Path::new("Cargo.toml").exists());
        assert_eq!(std::env::var("FROM_CONFIG").unwrap(), "yes");
        b.iter(|| (0..micros * 100).map(test::black_box).sum::<u64>());
    }
    #[bench] fn kept_steady(b: &mut test::Bencher) { pause(b, 1) }
    #[bench] fn kept_work(b: &mut test::Bencher) { pause(b, tiny::WORK) }
    #[bench] #[ignore] fn kept_ignored(_: &mut test::Bencher) { panic!() }
    #[bench] fn filtered_out(_: &mut test::Bencher) { panic!() }
"""


@pytest.fixture
def crate(project):
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    project.env["RUSTC_BOOTSTRAP"] = "1"
    project.write(".gitignore", "target\nCargo.lock\n")
    return project
