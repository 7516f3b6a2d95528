"""What the measuring scripts share."""
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOLDFAST = str(Path(os.environ.get("HOLDFAST_BIN", ROOT / "build/holdfast")).resolve())

# Busy and idle by turns, each for 50 to 500 ms. It ends by itself if its parent goes, or after an hour.
HOG = """
import os, random, time
parent, end = os.getppid(), time.monotonic() + 3600
while os.getppid() == parent and time.monotonic() < end:
    until = time.monotonic() + random.uniform(0.05, 0.5)
    while time.monotonic() < until:
        pass
    time.sleep(random.uniform(0.05, 0.5))
"""


@contextmanager
def bursty_hogs(count: int) -> Iterator[None]:
    hogs = [subprocess.Popen([sys.executable, "-c", HOG]) for _ in range(count)]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def print_header(cells: Sequence[str]) -> None:
    print_row(cells)
    print("|" + "---|" * len(cells), flush=True)
