"""A runner that has no holdfast, and a stand-in for holdfast's source for it to build."""
import os
import shutil

import pytest
from conftest import BINARY, ROOT


def take_holdfast_off_path(project):
    folders = [folder for folder in os.environ["PATH"].split(":") if not shutil.which("holdfast", path=folder)]
    project.env["PATH"] = ":".join(folders)
    if not shutil.which("bash", path=project.env["PATH"]):
        pytest.skip("holdfast is installed among the system's programs")


def write_source(project):
    """Its build takes a moment, and gives a program that needs a library from the build folder."""
    source = project.sandbox / "source"
    shutil.copytree(ROOT / "integrations/github-action", source / "integrations/github-action")
    shutil.copy(ROOT / "CMakeLists.txt", source)
    for name in ("cmake/a", "cli/a", "engine/a", "include/a"):
        project.write(source / name, "")
    project.write(source / "library.c", f'const char* real(void) {{ return "{BINARY}"; }}\n')
    project.write(source / "main.c", """
        #include <unistd.h>
        const char* real(void);
        int main(int count, char** words) { return execv(real(), words) + count; }
    """)
    project.write(source / "scripts/build", f"""
        #!/bin/sh -e
        echo >>"{project.sandbox}/builds"
        cd "$(dirname "$0")/.."
        mkdir -p "$1"
        cc -shared -fPIC library.c -o "$1/libreal.so"
        cc main.c -L"$1" -lreal -o "$1/holdfast" "-Wl,-rpath,${{3#-DCMAKE_INSTALL_RPATH=}}:$1" "${{4#*=}}"
    """)
    return source


def builds(project):
    return len(project.read("../builds")) if (project.sandbox / "builds").exists() else 0
