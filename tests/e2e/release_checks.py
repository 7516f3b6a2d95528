"""The slow proofs of a release, on the packages in build/packages. Only scripts/test-release runs this file."""
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, Project
from installing import Argv, assert_gates, assert_static, hide_the_build, tool
from root_systems import fresh_system, in_project, inside, run_dockerfile, set_up

PACKAGES = ROOT / "build/packages"
INSTALL = "apt-get update && apt-get install --yes --no-install-recommends"
# Since Linux 6.7 a user namespace can have binary formats of its own, so the machine's stay as they are.
REGISTER_QEMU = """mount -t binfmt_misc none /proc/sys/fs/binfmt_misc &&
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register && exec "$@" """
EMULATED: Argv = ["unshare", "--map-root-user", "--mount", "sh", "-c", REGISTER_QEMU, "sh"]


def package(pattern: str) -> Path:
    found = list(PACKAGES.glob(pattern))
    assert len(found) == 1, f"build/packages needs one {pattern}: run scripts/package --release"
    return found[0]


def unpack(arch: str, folder: Path) -> Path:
    tool("tar", "-xf", package(f"*-linux-{arch}.tar.gz"), "-C", folder, "--strip-components=1")
    return folder / "bin/holdfast"


def assert_works(project: Project, holdfast: Argv) -> None:
    assert re.search(r"CANARY PASS (\d+)/\1\n", project.exec(*holdfast, "canary").stdout)
    assert_gates(project, holdfast)


def test_the_release_is_complete_and_its_checksums_cover_it(project: Project) -> None:
    version = re.findall(r"project\(holdfast VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
    expected = {f"holdfast-{version}.tgz", f"holdfast-{version}-library-sources.tar"}
    for arch, debian, conda in ("x86_64", "amd64", "64"), ("aarch64", "arm64", "aarch64"):
        expected |= {f"holdfast-{version}-linux-{arch}.tar.gz", f"holdfast_{version}_{debian}.deb",
                     f"holdfast-{version}-1.{arch}.rpm", f"holdfast-{version}-linux_{conda}.conda",
                     package(f"holdfast-{version}-py3-none-*_{arch}.whl").name}
    assert {path.name for path in PACKAGES.iterdir()} == {*expected, "SHA256SUMS"}
    checked = project.exec("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=PACKAGES).stdout
    assert set(checked.splitlines()) == {f"{name}: OK" for name in expected}
    sources = tool("tar", "-tf", package("*-library-sources.tar"))
    assert set(re.findall(r"/(\w+)_\S+\.orig\.tar\.\w+$", sources, re.MULTILINE)) == {"glibc", "libgit2"}


@pytest.mark.parametrize("arch, machine", [("x86_64", "X86-64"), ("aarch64", "AArch64")])
def test_each_program_is_static(tmp_path: Path, arch: str, machine: str) -> None:
    program = unpack(arch, tmp_path)
    assert machine in tool("readelf", "--file-header", program)
    assert_static(program)


@pytest.mark.parametrize("suite, glibc", [("bullseye", "2.31"), ("trixie", "2.41")])
def test_the_same_file_works_on_an_old_and_a_new_system(project: Project, tmp_path_factory: pytest.TempPathFactory,
                                                        suite: str, glibc: str) -> None:
    system = fresh_system(suite, tmp_path_factory.mktemp(suite) / "system")
    assert set_up(system, "getconf GNU_LIBC_VERSION") == f"glibc {glibc}\n"
    shutil.copy(package("*_amd64.deb"), system / "tmp")
    set_up(system, f"{INSTALL} git /tmp/holdfast_*.deb")
    assert (system / "usr/bin/holdfast").read_bytes() == unpack("x86_64", system / "opt").read_bytes()
    assert_works(project, [*in_project(system, project), "holdfast"])


def test_the_program_starts_on_a_system_with_no_libc(project: Project) -> None:
    system = project.sandbox / "system"
    (system / "proc").mkdir(parents=True)
    unpack("x86_64", system)
    project.exec("unshare", "--pid", "--fork", "--mount-proc", f"--root={system}", "/bin/holdfast", "keygen", "/key")
    assert (system / "key.pub").read_text().startswith("-----BEGIN PUBLIC KEY-----")


def test_the_aarch64_program_works_under_qemu(project: Project) -> None:
    hide_the_build(project)
    holdfast = [*EMULATED, unpack("aarch64", project.sandbox)]
    assert_gates(project, holdfast)
    cases = re.findall(r"^  (pass|FAIL)  (.*)$", project.exec(*holdfast, "canary", code=None).stdout, re.MULTILINE)
    # qemu runs vfork as fork, so a child cannot leave the error of a failed exec in its parent's memory.
    assert {name for result, name in cases if result == "FAIL"} <= {"a program that is missing is untrusted"}
    assert len(cases) > 20
    manual = (project.sandbox / "share/man/man1/holdfast.1").read_text()
    assert manual == project.exec(*holdfast, "manual").stdout


def test_what_one_architecture_signs_the_other_verifies(project: Project) -> None:
    (project.sandbox / "other").mkdir()
    emulated = [*EMULATED, unpack("aarch64", project.sandbox / "other")]
    native = unpack("x86_64", project.sandbox)
    project.exec(*emulated, "keygen", "../key")
    project.exec(*emulated, "keygen", "../wrong")
    project.exec(*emulated, "record", "--sign", "../key", "--", "echo", "größe 5 µs")
    [record] = project.root.glob(".holdfast/records/*.json")
    project.exec(native, "verify", record, "--key", "../key.pub")
    project.exec(native, "verify", record, "--key", "../wrong.pub", code=3)


def test_the_npm_package_picks_the_program_for_aarch64(project: Project) -> None:
    tool("tar", "-xf", package("*.tgz"), "-C", project.sandbox)
    (project.sandbox / "package/x86_64/holdfast").unlink()
    project.write("bin/uname", "#!/bin/sh\necho aarch64\n")
    path = {"PATH": f"{project.root}/bin:{project.env['PATH']}"}
    assert project.exec(*EMULATED, "../package/holdfast", "--version", env=path).stdout.startswith("holdfast ")


def test_the_steps_of_the_dockerfile_make_an_image_that_gates(project: Project,
                                                              tmp_path_factory: pytest.TempPathFactory) -> None:
    stages, command = run_dockerfile(tmp_path_factory.mktemp("docker"))
    project.exec("sha256sum", "--check", "SHA256SUMS", cwd=stages["packages"])
    assert_works(project, [*in_project(stages[""], project), "holdfast"])

    # As the manual runs it: the image's own command, as the user who owns the project.
    project.config("unit: {kind: flake, runs: 2, run: git diff --quiet -- data.txt}")
    project.git("checkout", "data.txt")
    tool("cp", "--archive", "--no-target-directory", project.root, stages[""] / "project")
    tool("chown", "--recursive", "1000:1000", stages[""] / "project")
    as_user = [*inside(stages[""], project.sandbox, "-i", "--chdir=/project", "PATH=/usr/bin:/bin", "HOME=/tmp"),
               "setpriv", "--reuid=1000", "--regid=1000", "--clear-groups"]
    assert "RESULT: held" in project.exec(*as_user, *command).stdout
    (stages[""] / "project/data.txt").write_text("changed\n")
    assert "RESULT: broken" in project.exec(*as_user, *command, code=1).stdout


def test_a_clone_from_a_git_url_installs_on_a_fresh_system(project: Project,
                                                           tmp_path_factory: pytest.TempPathFactory) -> None:
    system = fresh_system("bookworm", tmp_path_factory.mktemp("clone") / "system")
    tool("git", "clone", "--bare", ROOT.as_uri(), system / "holdfast.git")
    # In /src, as in the Dockerfile, so that the compiler cache serves this build.
    set_up(system, f"""{INSTALL} git &&
        git clone file:///holdfast.git /src && cd /src && scripts/build && cmake --install build &&
        rm -r /src /holdfast.git""")
    assert_works(project, [*in_project(system, project), "holdfast"])
