"""Runs other people's tools, some of which reach for the network as they start, with only a loopback device."""
import contextlib
import ctypes
import os
import shutil
import subprocess

import pytest

NAMESPACE = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
CLONE_NEWNET = 0x40000000
_entered = []


def _require_namespaces():
    if not shutil.which("unshare") or subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode != 0:
        pytest.skip("network namespaces are unavailable: they need root, unshare and ip")


def offline(tool):
    """The start of an argv that runs `tool` with only loopback. Skips the test if it cannot."""
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not on PATH; sourcing scripts/lib/ci-tools.sh installs it")
    if _entered:
        return [tool]
    _require_namespaces()
    return [*NAMESPACE, tool]


@contextlib.contextmanager
def loopback_only():
    """Moves the test itself into such a namespace, so that a tool can reach a server which the test starts there."""
    _require_namespaces()
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as outside:
        assert libc.unshare(CLONE_NEWNET) == 0, os.strerror(ctypes.get_errno())
        _entered.append(True)
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            _entered.pop()
            assert libc.setns(outside.fileno(), CLONE_NEWNET) == 0, os.strerror(ctypes.get_errno())
