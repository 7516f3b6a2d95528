"""Root file systems made from Debian's packages, and a Dockerfile's steps run in them. It all needs root."""
import json
import re
import shutil
from pathlib import Path

from conftest import ROOT, Project
from installing import Argv, tool

KEPT = ROOT / "build/release-tests"
HOUR = 3600
SYSTEM_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
IMAGES = {"debian:12": "bookworm", "debian:12-slim": "bookworm"}


def fresh_system(suite: str, folder: Path) -> Path:
    """Copies a minimal system of that Debian release to `folder`. The original is kept for later runs."""
    original = KEPT / suite
    if not original.exists():
        unfinished = KEPT / f"{suite}.new"
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir(parents=True)
        tool("unshare", "--mount", "debootstrap", "--variant=minbase", suite, unfinished, timeout=HOUR)
        unfinished.rename(original)
    tool("cp", "--archive", original, folder)
    for name in ("etc/hosts", "etc/resolv.conf"):
        shutil.copy(f"/{name}", folder / name)
    return folder


def inside(system: Path, shared: Path, *env_arguments: str) -> Argv:
    """The start of an argv that runs in `system`, where the folder `shared` has its usual path."""
    (system / shared.relative_to("/")).mkdir(parents=True, exist_ok=True)
    enter = 'root=$1; mount --bind "$2" "$root$2" && shift 2 && exec chroot "$root" "$@"'
    return ["unshare", "--pid", "--kill-child", f"--mount-proc={system}/proc", "sh", "-c", enter, "sh", system, shared,
            "/usr/bin/env", *env_arguments]


def in_project(system: Path, project: Project) -> Argv:
    return inside(system, project.sandbox, f"--chdir={project.root}", SYSTEM_PATH)


def set_up(system: Path, script: str) -> str:
    """Runs a shell script with none of our environment. Its builds share one compiler cache with every other system."""
    cache = KEPT / "ccache"
    cache.mkdir(exist_ok=True)
    return tool(*inside(system, cache, "-i", SYSTEM_PATH, "HOME=/root", f"CCACHE_DIR={cache}"),
                "sh", "-c", script, timeout=HOUR)


def copy_context(target: Path) -> None:
    ignored = [f"--exclude=/{pattern}" for pattern in (ROOT / ".dockerignore").read_text().split()]
    tool("rsync", "--archive", *ignored, f"{ROOT}/", target)


def run_dockerfile(folder: Path) -> tuple[dict[str, Path], list[str]]:
    """Gives each stage's file system by its name, which is "" for the last, and the image's command."""
    stages: dict[str, Path] = {}
    command: list[str] = []
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    for instruction, rest in re.findall(r"^([^#\s]+) (.*)$", text, re.MULTILINE):
        match [instruction, *rest.split()]:
            case ["FROM", image, *named]:
                name = named[-1] if named else ""
                system = stages[name] = folder / f"stage-{name}"
                if image != "scratch":
                    fresh_system(IMAGES[image], system)
            case ["COPY", ".", target]:
                copy_context(system / target.lstrip("/"))
            case ["COPY", option, pattern, target] if option.startswith("--from="):
                [source] = stages[option.removeprefix("--from=")].glob(pattern.lstrip("/"))
                tool("rsync", "--archive", f"{source}/" if source.is_dir() else source, f"{system}{target}")
            case ["RUN", *_]:
                set_up(system, rest)
            case ["WORKDIR", path]:
                (system / path.lstrip("/")).mkdir(parents=True)
            case ["CMD", *_]:
                command = json.loads(rest)
            case _:
                raise NotImplementedError(f"{instruction} {rest}")
    return stages, command
