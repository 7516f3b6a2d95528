"""`repeat` lines up the numbers of ordinary programs, and refuses to when it cannot be sure."""
import shutil

import pytest


def repeat(project, *command, options=(), code=None):
    return project.check("repeat", "--runs", "3", "--warmup", "0", *options, "--", *command, code=code)


def replay(project, *outputs, **settings):
    """Repeats a command that prints each of `outputs` in turn."""
    for run in range(3):
        project.write(f"out{run + 1}", outputs[run % len(outputs)].encode())
    return repeat(project, "sh", "-c", "cat out$HOLDFAST_RUN", **settings)


def numbers(check):
    return {number["name"]: number for number in check["numbers"]}


def test_a_unit_that_rescales_is_one_number(project):
    check = replay(project, "---\nsha256:  999 us\n", "-----\n\x1b[1msha256\x1b[0m: 1.01 ms\r\n", code=0)
    assert check["result"] == "STABLE"
    assert numbers(check)["sha256"]["spread"] == pytest.approx(11 / 999, rel=0.02)
    assert replay(project, "sha256: 999 us\n", "sha256: 999 ms\n", code=1)["result"] == "UNSTABLE"


def test_rows_that_change_places_pair_by_label(project):
    check = replay(project, "name  time\nlex   1 ms\nrun   90 ms\n", "name  time\nrun   90 ms\nlex   1 ms\n", code=0)
    assert {name: each["max"] for name, each in numbers(check).items()} == {"lex:time": 1, "run:time": 90}


def test_rows_with_one_label_may_not_change_places(project):
    check = replay(project, "cold\nt: 5\nwarm\nt: 5\n", "warm\nt: 5\ncold\nt: 5\n", code=1)
    assert check["result"] == "SHAPE-CHANGED"


def test_an_extra_line_is_shown_and_can_be_dropped(project):
    outputs = ("t: 5\n", "cache miss\nt: 5\n")
    check = replay(project, *outputs, code=1)
    assert check["result"] == "SHAPE-CHANGED"
    assert "cache miss" in str(check["findings"])
    assert replay(project, *outputs, options=("--drop", "^cache"), code=0)["result"] == "STABLE"


def test_nan_never_passes(project):
    assert replay(project, "a: 1\nb: nan\n", code=2)["verdict"] == "untrusted"


def test_one_huge_line_is_refused(project):
    check = repeat(project, "sh", "-c", "head -c 100000000 /dev/zero | tr '\\0' 1", code=2)
    assert "MiB" in str(check["findings"])


def test_binary_output_is_survived(project):
    project.write("noise", bytes(range(256)) * 1000 + b"\nt: 5\n")
    assert numbers(repeat(project, "cat", "noise", code=0))["t"]["median"] == 5


@pytest.mark.parametrize("command, name, unit", [
    ("openssl speed -seconds 1 -bytes 64 sha256", "sha256", "k"),
    ("zstd -b1 -i0 data.txt", "1#data.txt#4", "MB/s"),
    ("dd if=/dev/zero of=/dev/null bs=1M count=20", "copied:rate", "B/s"),
    ("/usr/bin/time -v true", "Maximum resident set size (kbytes)", "kbytes"),
])
def test_real_programs_align(project, command, name, unit):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command.split()[0]} is not installed")
    project.write("data.txt", "\n".join(map(str, range(50000))))
    check = repeat(project, *command.split())
    assert check["result"] in ("STABLE", "UNSTABLE"), check["findings"]
    assert numbers(check)[name]["unit"].endswith(unit)
    assert numbers(check)[name]["median"] > 0
