#!/usr/bin/env python3
"""Runs holdfast beside a peer on each speed and memory target, interleaved, and prints the ratios of the medians."""
import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from common import HOLDFAST, print_header, print_row

Argv = list[str]


def seconds(argv: Argv, code: int = 0) -> float:
    start = time.perf_counter()
    done = subprocess.run(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    elapsed = time.perf_counter() - start
    if done.returncode != code:
        raise SystemExit(f"exit {done.returncode} from {argv}")
    return elapsed


def with_peak(argv: Argv, code: int = 0) -> tuple[float, float]:
    """Seconds, and the peak memory in MB as GNU time gives it."""
    elapsed = seconds(["/usr/bin/time", "-q", "-f", "%M", "-o", "peak.txt", *argv], code)
    return elapsed, int(Path("peak.txt").read_text()) * 1024 / 1e6


def outcome(met: bool) -> str:
    return "met" if met else "MISSED"


def race(work: str, ours: Argv, peer: Argv, target: float, rounds: int) -> None:
    sides = [ours, peer]
    times: list[list[float]] = [[], []]
    for _ in range(rounds + 1):
        for side in random.sample(range(2), 2):
            times[side].append(seconds(sides[side]))
            shutil.rmtree(".holdfast", ignore_errors=True)
    mine, theirs = (statistics.median(each[1:]) for each in times)
    print_row(
        [
            work,
            f"{mine * 1000:.1f} ms",
            f"{theirs * 1000:.1f} ms",
            f"{mine / theirs:.2f}",
            f"at most {target:.3g}",
            outcome(mine / theirs <= target),
        ]
    )


def commit_all() -> None:
    identity = ["-c", "user.name=measure", "-c", "user.email=measure@example.invalid", "-c", "gc.auto=0"]
    for words in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "files"]):
        subprocess.run(["git", *words], check=True)


def repeat_lines(name: str, lines: Iterable[str], megabytes: int) -> None:
    """Writes the first megabyte of the lines so many times."""
    block = "".join(line + "\n" for line in lines).encode()
    block = block[: block.rindex(b"\n", 0, 1_000_000) + 1]
    with open(name, "wb") as log:
        for _ in range(megabytes):
            log.write(block)


def write_log(name: str, megabytes: int) -> None:
    """A GoogleTest log, with a timing on every other line."""
    tests = ((f"Suite{n % 97}.HandlesCase{n}", n % 250) for n in range(20_000))
    repeat_lines(name, (f"[ RUN      ] {test}\n[       OK ] {test} ({ms} ms)" for test, ms in tests), megabytes)


ONE_NOISE = ["{clock} {text}", "{text} took {ms} ms", "{clock} {text}", "{text} ({ms} ms)"]


def service_lines(noises: list[str], every: int) -> Iterator[str]:
    """Lines of about 60 bytes, of which one in `every` is put into one of the templates."""
    words = "request worker cache index shard loaded opened closed retry queue batch user table from with for".split()
    draw = random.Random(1)
    for number in range(30_000):
        text = f"INFO {' '.join(draw.choices(words, k=draw.randint(4, 9)))} id={draw.randrange(100_000)}"
        clock = f"2026-03-01T10:{draw.randrange(60):02}:{draw.randrange(60):02}.{draw.randrange(1000):03}Z"
        noisy = draw.choice(noises).format(clock=clock, text=text, ms=draw.randrange(900))
        yield noisy if number % every == 0 else text


def spawning() -> None:
    race(
        "`hunt --times 2000 -- true` against `hyperfine -N --output=pipe`",
        [HOLDFAST, "hunt", "--times", "2000", "--", "true"],
        ["hyperfine", "-N", "--output=pipe", "--runs", "2000", "true"],
        1,
        11,
    )


def start_up() -> None:
    Path("README.md").write_text("small\n")
    commit_all()
    race("`--version` against `node -e 0`", [HOLDFAST, "--version"], ["node", "-e", "0"], 0.1, 50)
    race("`record -- true` against `node -e 0`", [HOLDFAST, "record", "--", "true"], ["node", "-e", "0"], 0.3, 50)


RECORD_LOG = [HOLDFAST, "record", "--quiet", "--", "cat", "log"]


def record_and_verify(megabytes: int) -> list[tuple[float, float]]:
    shutil.rmtree(".holdfast", ignore_errors=True)
    write_log("log", megabytes)
    os.sync()
    recorded = with_peak(RECORD_LOG)
    with open("log", "r+b") as log:
        log.seek(-500_000, os.SEEK_END)
        log.readline()
        log.write(b"[  FAILED  ]")
    os.sync()
    return [recorded, with_peak([HOLDFAST, "verify", str(next(Path(".holdfast/records").glob("*.json")))], 1)]


def noisy_logs() -> None:
    for what, noises, every, target in (
        ("a timestamp or a duration on a fifth of the lines", ONE_NOISE, 5, 1.3),
        ("a timestamp or a duration on every line", ONE_NOISE, 1, 1.3),
        ("both on every line", ["{clock} {text} took {ms} ms"], 1, 1.3),
    ):
        repeat_lines("log", service_lines(noises, every), 100)
        os.sync()
        work = f"`record --quiet` of 100 MB with {what}, against `sha256sum`"
        race(work, RECORD_LOG, ["sha256sum", "log"], target, 9)


def large_logs() -> None:
    rounds = [(record_and_verify(100), record_and_verify(1000)) for _ in range(3)]
    for step, name in enumerate(("`record`", "`verify` with one line changed")):
        small, large = (statistics.median(each[size][step][0] for each in rounds) for size in (0, 1))
        peak = max(each[1][step][1] for each in rounds)
        print_row(
            [
                f"{name}, 1 GB against 100 MB",
                f"{large:.2f} s, {peak:.0f} MB",
                f"{small:.2f} s",
                f"{large / small:.1f}",
                "at most 12, and 64 MB",
                outcome(large / small <= 12 and peak <= 64),
            ]
        )


def growth(work: str, argv: Argv, write: Callable[[int], str]) -> None:
    """Ten times the input may take twelve times as long."""
    for count in (10_000, 100_000):
        Path(str(count)).write_text(write(count))
    small, large = ([word.replace("FILE", name) for word in argv] for name in ("10000", "100000"))
    race(f"{work}: 100,000 against 10,000", large, small, 12, 3)


def many_tests() -> None:
    case = '<testcase classname="Suite{}" name="case_{}" time="0.01"/>\n'
    growth("tests in `hunt --out`", [HOLDFAST, "hunt", "--out", "reports", "--", "cp", "FILE", "$HOLDFAST_REPORT"],
           lambda count: f"<testsuite>{''.join(case.format(n % 97, n) for n in range(count))}</testsuite>")


def many_numbers() -> None:
    growth("numbers in `repeat`", [HOLDFAST, "repeat", "--", "cat", "FILE"],
           lambda count: "".join(f"case_{n}: {n % 977}.5 ms\n" for n in range(count)))


def jobs() -> None:
    hunt = [
        HOLDFAST,
        "hunt",
        "--times",
        "20",
        "--cmd",
        "awk 'BEGIN { for (i = 0; i < 2000000; i++) s += i }'",
        "--jobs",
    ]
    race("`hunt --jobs 2` against `--jobs 1`", [*hunt, "2"], [*hunt, "1"], 1 / 1.8, 5)


def peak_memory() -> None:
    for name, child in (("1 MB", ["true"]), ("100 MB", ["dd", "if=/dev/zero", "of=/dev/null", "bs=100MB", "count=1"])):
        check = {"kind": "bench", "run": child, "hold": {"process.max_rss": {"min": "1 B"}}}
        Path("holdfast.yml").write_text(json.dumps({"checks": {"memory": check}}))
        report = json.loads(subprocess.run([HOLDFAST, "check", "--json"], capture_output=True, check=True).stdout)
        mine = report["checks"][0]["numbers"][0]["median"] * 2**20 / 1e6
        theirs = statistics.median(with_peak(child)[1] for _ in range(7))
        print_row(
            [
                f"`process.max_rss` of a {name} child against GNU time",
                f"{mine:.1f} MB",
                f"{theirs:.1f} MB",
                f"{mine - theirs:+.1f} MB",
                "within 2 MB",
                outcome(abs(mine - theirs) <= 2),
            ]
        )


def main() -> None:
    rows: list[Callable[[], None]] = [
        spawning,
        noisy_logs,
        many_tests,
        many_numbers,
        start_up,
        large_logs,
        jobs,
        peak_memory,
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[row.__name__ for row in rows])
    only = parser.parse_args().only
    print_header(["Work", "holdfast", "Peer", "Ratio", "Target", ""])
    for row in rows:
        if not only or row.__name__ in only:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                row()
                os.chdir("/")


if __name__ == "__main__":
    main()
