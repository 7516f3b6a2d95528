"""What the tests of the installed product share. They use the build in HOLDFAST_BUILD, and never rebuild it."""
import os
import subprocess
from pathlib import Path

from conftest import BINARY

BUILD = Path(os.environ.get("HOLDFAST_BUILD", BINARY.parent)).resolve()


def tool(*argv):
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder):
    """Installs, and then moves the prefix: nothing in it may remember where it was."""
    tool("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "the prefix")
