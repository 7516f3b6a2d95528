"""What the tests of the installed product share. They use the build in HOLDFAST_BUILD, and never rebuild it."""
import json
import os
import subprocess
from pathlib import Path

from conftest import BINARY, Project
from sample_gate import write_sample_step

BUILD = Path(os.environ.get("HOLDFAST_BUILD", BINARY.parent)).resolve()
Argv = list[str | Path]


def tool(*argv: str | Path, timeout: int = 600) -> str:
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True, timeout=timeout)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder: Path) -> Path:
    """Installs, and then moves the prefix: nothing in it may remember where it was."""
    tool("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "the prefix")


def hide_the_build(project: Project) -> None:
    """Takes the build's holdfast off PATH, so that only an installed one can answer."""
    project.env["PATH"] = project.env["PATH"].removeprefix(f"{BINARY.parent}:")


def assert_static(program: Path) -> None:
    """It names no loader, no shared library and no version of a symbol, so the system's libc plays no part."""
    listing = tool("readelf", "--wide", "--program-headers", "--dynamic", "--version-info", program)
    assert "LOAD" in listing
    assert [word for word in ("INTERP", "NEEDED", "GLIBC_") if word in listing] == []


def assert_gates(project: Project, holdfast: Argv) -> None:
    """A check of each kind holds, and breaks after a change. The benchmark is paired with a base, and is probed."""
    write_sample_step(project)
    project.write("holdfast.yml", project.read("holdfast.yml") + """\
  size:
    kind: bench
    run: echo "bytes $(wc -c <data.txt)"
    hold:
      bytes: { regress: 5% }
      process.max_rss: { max: 500 MiB }
  unit: { kind: flake, runs: 4, run: grep -q small data.txt }
  text: { kind: record, run: [cat, data.txt] }
""")
    project.exec(*holdfast, "update")
    project.commit()

    def verdicts(code: int) -> dict[str, str]:
        report = json.loads(project.exec(*holdfast, "check", "--base", "HEAD", "--json", code=code).stdout)
        return {check["name"]: check["verdict"] for check in report["checks"]}

    assert verdicts(0) == dict.fromkeys(["tests", "size", "unit", "text"], "held")
    project.write("data.txt", "a good deal larger\n")
    assert verdicts(1) == dict.fromkeys(["tests", "size", "unit", "text"], "broken")
