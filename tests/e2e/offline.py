"""Runs other people's tools, some of which reach for the network as they start, with only a loopback device."""
import shutil
import subprocess

import pytest

NAMESPACE = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def offline(tool):
    """The start of an argv that runs `tool` in a network namespace of its own. Skips the test if it cannot."""
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not on PATH; sourcing scripts/lib/ci-tools.sh installs it")
    if not shutil.which("unshare") or subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode != 0:
        pytest.skip("network namespaces are unavailable: they need root, unshare and ip")
    return [*NAMESPACE, tool]
