"""The installed tree, each package installed from its file, and the pre-commit hook."""
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from conftest import ROOT, SANITIZED, Project
from installing import BUILD, Argv, assert_gates, assert_static, hide_the_build, install, tool
from offline import offline

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not what is packaged")
PORTABLE = BUILD / "holdfast-portable"
Installer = Callable[[Project, Path], Path]


@pytest.fixture(scope="module")
def portable() -> Path:
    if "HOLDFAST_PORTABLE:BOOL=ON" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("the portable program needs Debian 12's libraries, and -DHOLDFAST_PORTABLE=ON")
    return PORTABLE


@pytest.fixture(scope="module")
def packages(portable: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packages") / "the packages"
    tool(ROOT / "packaging/pack.sh", folder, BUILD)
    return folder


def only(folder: Path, pattern: str) -> Path:
    [file] = folder.glob(pattern)
    return file


# Each installer takes a package as its users would, and gives the prefix that then has bin/holdfast.

def from_tarball(project: Project, packages: Path) -> Path:
    file = only(packages, f"holdfast-*-linux-{os.uname().machine}.tar.gz")
    project.exec("tar", "-xf", file, "-C", project.sandbox)
    return (project.sandbox / file.name.removesuffix(".tar.gz")).rename(project.sandbox / "moved here")


def from_deb(project: Project, packages: Path) -> Path:
    """Into a system with no other package, so it can depend on none."""
    system = project.sandbox / "system"
    (system / "var/lib/dpkg").mkdir(parents=True)
    project.exec("dpkg", f"--root={system}", "--force-not-root,bad-path", "--log=/dev/null",
                 "--path-include=*", "--install", only(packages, "*.deb"))
    return system / "usr"


def from_rpm(project: Project, packages: Path) -> Path:
    prefix = project.sandbox / "usr"
    project.exec("rpm", "--install", "--dbpath", project.sandbox / "rpmdb", "--prefix", prefix, only(packages, "*.rpm"))
    return prefix


def from_conda(project: Project, packages: Path) -> Path:
    if not shutil.which("rattler-build"):
        pytest.skip("rattler-build is not on PATH; sourcing scripts/lib/ci-tools.sh installs it")
    prefix = project.sandbox / "environment"
    file = shutil.copy(only(packages, "*.conda"), project.sandbox)
    project.exec(*offline("micromamba"), "create", "--yes", "--offline", "--prefix", prefix, file)
    return prefix


def from_wheel(project: Project, packages: Path) -> Path:
    project.exec(*offline("pipx"), "install", only(packages, "*.whl"), env={"PIP_NO_INDEX": "1"})
    return project.sandbox / "home/.local"


def from_npm(project: Project, packages: Path) -> Path:
    prefix = project.sandbox / "global"
    project.exec(*offline("npm"), "install", "--global", "--offline", "--prefix", prefix, only(packages, "*.tgz"))
    return prefix


def assert_serves_cmake_and_the_shell(project: Project, prefix: Path, zsh_folder: str) -> None:
    project.config("red: {kind: flake, run: 'false', runs: 2}")
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(consumer NONE)
        enable_testing()
        find_package(holdfast REQUIRED)
        holdfast_discover_checks()
        """)
    project.exec("cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "RESULT: broken" in project.exec("ctest", "--test-dir", "out", "--output-on-failure", code=8).stdout
    assert (prefix / "lib/libholdfast_engine.a").read_bytes() == (BUILD / "engine/libholdfast_engine.a").read_bytes()
    assert (prefix / "include/holdfast/holdfast.hpp").exists()
    assert project.exec("man", "-M", prefix / "share/man", "holdfast").stdout.startswith("HOLDFAST(1)")
    assert "complete -F" in (prefix / "share/bash-completion/completions/holdfast").read_text()
    assert (prefix / "share/zsh" / zsh_folder / "_holdfast").read_text().startswith("#compdef holdfast")


def test_the_installed_tree_runs_the_quickstart_gate_and_serves_cmake(project: Project) -> None:
    hide_the_build(project)
    prefix = install(project.sandbox)
    shutil.copytree(ROOT / "examples/quickstart", project.root, dirs_exist_ok=True)
    assert "RESULT: held" in project.exec(prefix / "bin/holdfast", "check").stdout
    assert_serves_cmake_and_the_shell(project, prefix, "site-functions")


@pytest.mark.parametrize("installer, zsh_folder", [
    (from_tarball, "site-functions"), (from_deb, "vendor-completions"), (from_rpm, "site-functions"),
    (from_conda, "site-functions"), (from_wheel, None), (from_npm, None)])
def test_each_package_installs_the_portable_program_which_gates(
        project: Project, packages: Path, installer: Installer, zsh_folder: str | None) -> None:
    """The wheel and the npm package hold only the program and its notices."""
    hide_the_build(project)
    prefix = installer(project, packages)
    programs = [path for path in prefix.rglob("holdfast") if path.is_file() and path.read_bytes()[1:4] == b"ELF"]
    assert programs and all(path.read_bytes() == PORTABLE.read_bytes() for path in programs)
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in only(prefix, "**/licences/common-licenses/LGPL-2.1").read_text()
    assert_gates(project, [prefix / "bin/holdfast"])
    if zsh_folder:
        assert not list(prefix.rglob("*.so*"))
        assert_serves_cmake_and_the_shell(project, prefix, zsh_folder)


@pytest.mark.parametrize("runner, options, pattern", [
    ("npx", ["--yes", "--offline", "--package"], "*.tgz"),
    ("pipx", ["run", "--spec"], "*.whl"),
    ("uv", ["tool", "run", "--offline", "--from"], "*.whl")])
def test_a_package_runs_with_no_install_and_gives_the_exit_code(
        project: Project, packages: Path, runner: str, options: list[str], pattern: str) -> None:
    hide_the_build(project)
    project.env["PIP_NO_INDEX"] = "1"
    file = shutil.copy(only(packages, pattern), project.sandbox)
    holdfast: Argv = [*offline(runner), *options, file, "holdfast"]
    project.exec(*holdfast, "hunt", "--times", "2", "--", "true")
    assert "UNTRUSTED" in project.exec(*holdfast, "repeat", "--", "echo", "no number", code=2).stdout


def test_the_npm_launcher_also_starts_under_node_as_yarn_has_it(project: Project, packages: Path) -> None:
    launcher = from_npm(project, packages) / "bin/holdfast"
    assert "RESULT: STABLE-FAIL" in project.exec("node", launcher, "hunt", "--", "false", code=1).stdout


def test_the_npm_launcher_becomes_the_program_so_signals_reach_it(project: Project, packages: Path) -> None:
    launcher = from_npm(project, packages) / "bin/holdfast"
    os.mkfifo(project.root / "started")

    def stopped(program: Path) -> int:
        with subprocess.Popen([program, "hunt", "--", "sh", "-c", "echo >started; sleep 600"],
                              cwd=project.root, env=project.env) as process:
            project.exec("cat", "started")
            running = Path(f"/proc/{process.pid}/exe").read_bytes()
            process.send_signal(signal.SIGTERM)
            assert running == PORTABLE.read_bytes()
            return process.wait(600)

    assert stopped(launcher) == stopped(PORTABLE) != 0

    project.write("bin/uname", "#!/bin/sh\necho riscv64\n")
    other_machine = {"PATH": f"{project.root}/bin:{project.env['PATH']}"}
    assert "no program for riscv64" in project.exec(launcher, env=other_machine, code=2).stderr


def test_the_portable_program_is_static_and_passes_its_canary(project: Project, portable: Path) -> None:
    assert_static(portable)
    with pytest.raises(AssertionError):
        assert_static(BUILD / "holdfast")
    assert re.search(r"CANARY PASS (\d+)/\1\n", project.exec(portable, "canary").stdout)


def test_the_portable_program_signs_whatever_the_host_s_openssl_asks_for(project: Project, portable: Path) -> None:
    project.env["OPENSSL_CONF"] = str(project.write("openssl.cnf", """
        openssl_conf = start
        [start]
        providers = providers
        [providers]
        legacy = legacy
        null = legacy
        [legacy]
        activate = 1
        """))
    assert project.run("keygen", "key", code=None).returncode != 0, "this configuration has no Ed25519"
    project.exec(portable, "keygen", "key")
    project.exec(portable, "record", "--sign", "key", "--", "echo", "hello")
    del project.env["OPENSSL_CONF"]
    project.run("verify", only(project.root, ".holdfast/records/*.json"), "--key", "key.pub")


def test_the_notices_cover_each_library_and_refuse_an_unchecked_one(project: Project, portable: Path) -> None:
    notices = ROOT / "packaging/notices.sh"
    project.exec(notices, f"{portable}.map", "licences")
    listed = set(re.findall(r"^(\S+) +\d\S+  ", project.read("licences/INDEX"), re.MULTILINE))
    checked = set(re.findall(r"^[^#\s]+", (ROOT / "packaging/licences.txt").read_text(), re.MULTILINE))
    assert listed == {name for name in checked if not name.endswith("-cross")}
    assert all("copyright" in project.read(f"licences/{name}").lower() for name in listed)

    project.write("unchecked.map", f"LOAD {tool('c++', '-print-file-name=libssh2.a')}")
    assert "libssh2 is linked in, and its licence has not" in project.exec(notices, "unchecked.map", "a", code=1).stderr
    project.write("unowned.map", f"LOAD {project.write('own.a', '')}\n")
    assert "belongs to no package" in project.exec(notices, "unowned.map", "b", code=1).stderr


def test_the_library_is_not_offered_beside_another_release_of_libgit2(project: Project) -> None:
    prefix = install(project.sandbox)
    project.write("other/libgit2.pc", "Name: libgit2\nDescription: a later release\nVersion: 7.1.0\n")
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(consumer CXX)
        find_package(holdfast REQUIRED ${PARTS})
        """)
    configure = ["cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    project.env["PKG_CONFIG_PATH"] = str(project.root / "other")
    assert "(this system has 7.1.0)" in project.exec(*configure).stdout
    refusal = " ".join(project.exec(*configure, "-DPARTS=engine", code=1).stderr.split())
    assert re.search(r"compiled for .*libgit2 1\.\d+ \(this system has 7\.1\.0\)", refusal)


@pytest.mark.skipif(not shutil.which("pre-commit"), reason="pre-commit is not installed")
def test_the_pre_commit_hook_goes_green_and_then_red(project: Project) -> None:
    project.write(".pre-commit-hooks.yaml", (ROOT / ".pre-commit-hooks.yaml").read_bytes())
    project.write("a folder/holdfast.yaml", "checks: {unit: {kind: flake, run: 'true'}}\n")
    project.write("other.yml", "not: ours\n")
    project.commit()
    hook = ["pre-commit", "try-repo", ".", "holdfast-validate", "--all-files"]
    assert "Passed" in project.exec(*hook).stdout
    project.write("a folder/holdfast.yaml", "checks: {unit: {kind: flake, rnu: 'true'}}\n")
    project.commit()
    assert "a folder/holdfast.yaml:1:" in project.exec(*hook, code=1).stdout
