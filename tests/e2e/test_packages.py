"""The installed tree, the .deb, the tarball and the pre-commit hook."""
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, SANITIZED
from installing import BUILD, install, tool

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitized build is not what is packaged")
needs_debian = pytest.mark.skipif(not all(map(shutil.which, ("dpkg-shlibdeps", "patchelf"))),
                                  reason="packaging needs dpkg-dev and patchelf")
LIBC = re.compile(r"lib(c|m|dl|pthread|resolv|rt|util)\.so")


def package(folder, generator, pattern):
    tool("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    [file] = folder.glob(pattern)
    return file


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"))


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    tool("dpkg-deb", "--raw-extract", package(folder, "DEB", "*.deb"), folder / "unpacked")
    return folder / "unpacked/usr"


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    file = package(folder, "TGZ", "*.tar.gz")
    tool("tar", "-xf", file, "-C", folder)
    return (folder / file.name.removesuffix(".tar.gz")).rename(folder / "moved here")


def libraries(program):
    """Where the loader finds each library that is not a part of libc."""
    found = re.findall(r"^\t(\S+) => (.+?)(?: \(0x\w+\))?$", tool("ldd", program), re.MULTILINE)
    return {name: Path(path).resolve() for name, path in found if not LIBC.match(name)}


@pytest.mark.parametrize("form", [
    "installed", pytest.param("deb", marks=needs_debian), pytest.param("tarball", marks=needs_debian)])
def test_each_form_runs_the_quickstart_gate_and_serves_cmake(project, request, form):
    prefix = request.getfixturevalue(form)
    (project.sandbox / "holdfast").symlink_to(prefix / "bin/holdfast")
    project.env["PATH"] = f"{project.sandbox}:{project.env['PATH']}"
    shutil.copytree(ROOT / "examples/quickstart", project.root, dirs_exist_ok=True)
    assert "RESULT: held" in project.exec("holdfast", "check").stdout

    project.config("red: {kind: flake, run: 'false', runs: 2}")
    project.write("README.md", "")
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.21)
        project(consumer NONE)
        enable_testing()
        find_package(holdfast REQUIRED)
        holdfast_discover_checks()
        """)
    project.exec("cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "RESULT: broken" in project.exec("ctest", "--test-dir", "out", "--output-on-failure", code=8).stdout
    assert project.exec("man", "-M", prefix / "share/man", "holdfast").stdout.startswith("HOLDFAST(1)")
    assert "complete -F" in (prefix / "share/bash-completion/completions/holdfast").read_text()
    zsh_folder = "vendor-completions" if form == "deb" else "site-functions"
    assert (prefix / "share/zsh" / zsh_folder / "_holdfast").read_text().startswith("#compdef holdfast")


@needs_debian
def test_the_deb_depends_on_the_package_of_each_library_that_it_links(deb):
    control = dict(re.findall(r"^(\w+): (.*)$", (deb.parent / "DEBIAN/control").read_text(), re.MULTILINE))
    depends = [entry.split()[0] for entry in control["Depends"].split(",")]
    provided = {Path(line).name for line in tool("dpkg-query", "--listfiles", *depends).splitlines()}
    needed = set(tool("patchelf", "--print-needed", deb / "bin/holdfast").split())
    assert "libc.so.6" in needed and needed <= provided
    assert not [name for name in depends if name.endswith("-dev")]
    assert not list(deb.rglob("*.so*")) and (deb / "share/doc/holdfast/copyright").exists()


@needs_debian
def test_the_tarball_carries_every_library_but_libc_with_its_licence(tarball):
    loaded = libraries(tarball / "bin/holdfast")
    assert loaded.keys() == libraries(BUILD / "holdfast").keys()
    assert set(loaded.values()) == set((tarball / "lib/holdfast").glob("*"))
    licences = tarball / "share/doc/holdfast/licences"
    index = re.findall(r"^(.+): (\S+), from", (licences / "INDEX").read_text(), re.MULTILINE)
    assert loaded.keys() <= dict(index).keys()
    assert all((licences / name).stat().st_size > 0 for _, name in index)
    assert (licences / "libboost-dev").exists() and (licences / "common-licenses/Apache-2.0").exists()


@needs_debian
def test_a_subject_of_the_tarball_gets_the_system_s_libraries(project, tarball):
    seen = project.exec(tarball / "bin/holdfast", "record", "--", "sh", "-c", 'env; ldd "$(command -v git)"').stdout
    assert "libc.so.6" in seen and "LD_" not in seen and str(tarball) not in seen


@pytest.mark.skipif(not shutil.which("pre-commit"), reason="pre-commit is not installed")
def test_the_pre_commit_hook_goes_green_and_then_red(project):
    project.write(".pre-commit-hooks.yaml", (ROOT / ".pre-commit-hooks.yaml").read_bytes())
    project.write("a folder/holdfast.yaml", "checks: {unit: {kind: flake, run: 'true'}}\n")
    project.write("other.yml", "not: ours\n")
    project.commit()
    hook = ["pre-commit", "try-repo", ".", "holdfast-validate", "--all-files"]
    assert "Passed" in project.exec(*hook).stdout
    project.write("a folder/holdfast.yaml", "checks: {unit: {kind: flake, rnu: 'true'}}\n")
    project.commit()
    assert "a folder/holdfast.yaml:1:" in project.exec(*hook, code=1).stdout
