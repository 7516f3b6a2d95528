"""Written by holdfast: lays a virtual environment over the Python that runs it, for one side of a comparison.

The new one sees every installed package, takes whatever is installed from now on, and imports the project from
that side's tree. Usage: FOLDER USER_TREE SIDE_TREE. It prints the environment below as JSON.
"""
from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.parse import unquote

FOLDER, USER_TREE, SIDE_TREE = map(Path, sys.argv[1:4])
USER_SITE = site.getusersitepackages()
SITES = [Path(each) for each in sys.path if each in (*site.getsitepackages(), USER_SITE) and os.path.isdir(each)]
PYTHON = FOLDER / "bin/python"
# It sorts after any that an installer writes, so that the side's own packages come first.
PATH_FILE = "zz-holdfast.pth"


def read(path: Path) -> str:
    return os.fsdecode(path.read_bytes()) if path.is_file() and os.access(path, os.R_OK) else ""


def write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if os.path.lexists(path):
        path.unlink()
    path.write_bytes(os.fsencode(text))
    path.chmod(mode)


def counterpart(path: str) -> str:
    real = Path(path).resolve()
    # The environment itself may lie in the user's tree.
    is_own = USER_TREE in (real, *real.parents) and Path(sys.prefix).resolve() not in real.parents
    return str(SIDE_TREE / real.relative_to(USER_TREE)) if is_own else path


def redirected(code: str) -> str:
    def replace(match: re.Match[str]) -> str:
        own = counterpart(match[2])
        return match[0] if own == match[2] else repr(own)
    return re.sub(r"""(["'])(/[^"'\n]*)\1""", replace, code)


def path_lines(folder: Path, packages: Path) -> list[str]:
    """What the folder's .pth files say. An editable install is a path in one, or a module that one imports."""
    for module in folder.glob("_*editable*.py"):
        write(packages / module.name, redirected(read(module)))
    lines = [line.strip() for file in sorted(folder.glob("*.pth")) for line in read(file).splitlines()]
    return [redirected(line) if line.startswith(("import ", "import\t")) else counterpart(str(folder / line))
            for line in lines if line and not line.startswith("#")]


def local_source(distribution: Path) -> Path | None:
    url = json.loads(read(distribution / "direct_url.json") or "{}").get("url", "")
    return Path(unquote(url[len("file://"):])) if url.startswith("file://") else None


def shadow_copy(distribution: Path, source: Path, shadows: Path) -> bool:
    """A plain install of the project is a copy of the user's code, so the side's source goes in front of it."""
    project = Path(counterpart(str(source))) if source.is_dir() else SIDE_TREE
    files = [line.split(",")[0] for line in read(distribution / "RECORD").splitlines()]
    found = is_own = source.is_dir() and project != source
    for name in {file.split("/")[0] for file in files if file.endswith((".py", ".so"))} - {".."}:
        if "editable" in name or os.path.lexists(shadows / name):
            continue
        places = (project / parent / name for parent in ("src", ".", "lib", "python"))
        if own := next((place for place in places if place.is_file() or any(place.glob("*.py"))), None):
            found = True
            (shadows / name).symlink_to(own)
        elif is_own:
            write(shadows / f"{name.split('.')[0]}.py", "raise ImportError('this side has not built it')\n")
    return found


def copy_programs(folder: Path) -> bool:
    """A script names its interpreter in its first line, or in its second if that path is long or has a space."""
    start = re.compile(rb"""#!(?:/bin/sh\n'''exec' ["']?)?(/[^\n"']*)/python[\d.]*["'\s]""")
    found = False
    for program in folder.iterdir() if folder.is_dir() else ():
        own = FOLDER / "bin" / program.name
        if os.path.lexists(own) or not program.is_file() or not os.access(program, os.R_OK | os.X_OK):
            continue
        with program.open("rb") as file:
            match = start.match(file.read(1024))
        if match and Path(os.fsdecode(match[1])).resolve() == Path(sys.executable).parent.resolve():
            is_plain = re.fullmatch(r"[\w/.-]{,120}", str(PYTHON))
            header = f"#!{PYTHON}" if is_plain else f"#!/bin/sh\n'exec' {shlex.quote(str(PYTHON))} \"$0\" \"$@\""
            write(own, header + "\n" + read(program).split("\n", 1)[-1], 0o755)
            found = True
        elif sys.prefix != sys.base_prefix:
            own.symlink_to(program)
    return found


def catch_system_installs() -> None:
    """With --system, uv passes over virtual environments unless it is given one."""
    if uv := shutil.which("uv"):
        write(FOLDER / "bin/uv", f"""#!/bin/sh
case "$1 ${{UV_SYSTEM_PYTHON:+--system}} $*" in "pip "*--system*) export UV_PYTHON={shlex.quote(str(PYTHON))} ;; esac
exec {shlex.quote(uv)} "$@"
""", 0o755)


def main() -> None:
    # pip refuses --user in an environment that hides the user's packages.
    venv.EnvBuilder(system_site_packages=bool(site.ENABLE_USER_SITE), symlinks=True).create(FOLDER)
    packages = next(FOLDER.glob("lib/*/site-packages"))
    shadows = FOLDER / "shadows"
    shadows.mkdir(exist_ok=True)
    installed = []
    for distribution in (each for folder in SITES for each in sorted(folder.glob("*-info"))):
        source = local_source(distribution)
        if not (source and shadow_copy(distribution, source, shadows)):
            installed.append(distribution.stem)
    lines = [str(shadows)] if SIDE_TREE != USER_TREE and any(shadows.iterdir()) else []
    for folder in SITES:
        own = [str(folder), *path_lines(folder, packages)]
        lines += own
        if str(folder) == USER_SITE:
            write(FOLDER / "user" / folder.relative_to(site.getuserbase()) / PATH_FILE, "\n".join(own))
    write(packages / PATH_FILE, "\n".join(lines))

    places = [os.path.dirname(sys.executable), sysconfig.get_path("scripts")]
    if site.ENABLE_USER_SITE:
        places.append(os.path.join(site.getuserbase(), "bin"))
    programs = [place for place in dict.fromkeys(places) if copy_programs(Path(place))]
    if SIDE_TREE != USER_TREE:
        catch_system_installs()
    print("\n" + json.dumps({"version": sys.version, "venv": sys.prefix if sys.prefix != sys.base_prefix else "",
                             "sites": [str(each) for each in SITES], "programs": programs, "installed": installed,
                             "paths": lines}))


main()
