"""A build of the base is reused only where it is the same build, and the cache stays within its size."""
import os

import pytest


@pytest.mark.parametrize("other", ["setup", "environment"])
def test_a_base_that_was_built_another_way_is_not_reused(project, other):
    def check(cost, code):
        setup = f"[ -f built ] || echo $(( $(cat work) * {cost if other == 'setup' else '$COST'} )) > built"
        project.config(f"c: {{kind: bench, setup: '{setup}', run: 'echo t: $(cat built) B', "
                       "hold: {t: {regress: 5%}}}")
        (project.root / "built").unlink(missing_ok=True)
        project.run("check", "--base", "HEAD", env={"COST": str(cost)} if other == "environment" else {}, code=code)

    project.write("work", "10")
    project.commit()
    check(5, code=0)
    check(1, code=0)
    project.write("work", "20")
    check(1, code=1)


def test_setups_that_write_one_file_do_not_disturb_each_other(project):
    project.config("".join(
        f"{name}: {{kind: bench, setup: 'echo $(( $(cat work) * {cost} )) > out', run: 'echo size: $(cat out) B', "
        "hold: {size: {regress: 5%}}}\n" for name, cost in (("lean", 1), ("fat", 9), ("lean-again", 1))))
    project.write("work", "10")
    project.commit()
    for names in ([], ["lean"], []):
        project.run("check", *names, "--base", "HEAD")
    project.write("work", "20")
    assert {check["verdict"] for check in project.report("check", "--base", "HEAD", code=1)["checks"]} == {"broken"}


def test_a_server_that_setup_starts_is_there_for_a_cached_base_too(project):
    project.config("""
        api:
          kind: bench
          setup: sleep 300 > /dev/null 2>&1 & echo $! > server.pid
          run: grep -q '^State:.[RSD]' /proc/$(cat server.pid)/status && cat reply
          hold: { size: { regress: 5% } }
    """)
    project.write("reply", "size: 10 B")
    project.commit()
    project.run("check", "--base", "HEAD")
    project.run("check", "--base", "HEAD")
    project.write("reply", "size: 20 B")
    project.run("check", "--base", "HEAD", code=1)


@pytest.mark.parametrize("limit, kept", [("1 GB", 3), ("3 MB", 1)])
def test_the_cache_is_bounded_by_size(project, limit, kept):
    cache = project.sandbox / "cache"
    project.config("c: {kind: bench, setup: 'head -c 2000000 /dev/urandom > blob', run: 'echo size: 1 B', "
                   "hold: {size: {regress: 5%}}}")
    project.write(".gitignore", "blob")
    env = {"HOLDFAST_CACHE": str(cache), "HOLDFAST_CACHE_SIZE": limit}
    for number in range(3):
        project.commit(f"change {number}")
        project.run("check", "--base", "HEAD", env=env)
    assert len(list(cache.rglob("blob"))) == kept


def test_a_checkouts_place_does_not_depend_on_its_commit_and_what_it_held_never_passes_for_another(project):
    cache = project.sandbox / "cache"
    project.config(f"c: {{kind: bench, setup: 'pwd >> {project.sandbox}/places; cp work built', "
                   "run: 'echo size: $(cat built) B', hold: {size: {regress: 5%}}}")
    project.write(".gitignore", "built")
    for size in (20, 10):
        project.write("work", str(size))
        project.commit()
        project.write("work", "20")
        project.run("check", "--base", "HEAD", env={"HOLDFAST_CACHE": str(cache)}, code=0 if size == 20 else 1)
        # As a kill in the middle of its removal leaves it: free to take, with a whole build still in it.
        (cache / "checkouts/slot-1/key").unlink()
    assert [place for place in project.read("../places").split() if str(cache) in place] == [
        f"{cache}/checkouts/slot-1/tree"] * 2


@pytest.fixture
def compiled(project):
    """Its compiler multiplies `work` by a factor of its own. Head does twice the base's work."""
    def install(factor):
        project.write("../bin/compile", f"#!/bin/sh\necho $(( $(cat work) * {factor} )) > built\n")

    project.env.update(PATH=f"{project.sandbox}/bin:{project.env['PATH']}", HOLDFAST_CACHE=f"{project.sandbox}/cache")
    project.write("build.sh", 'compile; echo >> "$HOME/setups"')
    project.config("c: {kind: bench, setup: sh build.sh, run: 'echo t: $(cat built) B', hold: {t: {regress: 5%}}}")
    project.write(".gitignore", "built")
    project.write("work", "10")
    project.commit()
    project.write("work", "20")
    install(3)
    project.install = install
    return project


def change_of(project):
    return project.check("check", "--base", "HEAD", code=1)["numbers"][0]["comparison"]["change"]


@pytest.mark.parametrize("since, setups", [("nothing", 3), ("a new compiler", 4), ("a lost product", 4)])
def test_the_base_is_built_again_only_after(compiled, since, setups):
    assert change_of(compiled) == 1
    if since == "a new compiler":
        compiled.install(1)
    if since == "a lost product":
        (compiled.sandbox / "cache/checkouts/slot-1/tree/built").unlink()
    assert change_of(compiled) == 1
    assert compiled.read("../home/setups").count("\n") == setups


def test_a_checkout_is_private(compiled):
    change_of(compiled)
    assert (compiled.sandbox / "cache/checkouts/slot-1").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("taken", ["checkouts/slot-1", "checkouts"])
def test_another_users_slot_or_cache_is_passed_over(compiled, taken):
    if os.geteuid() != 0:
        pytest.skip("only root can give a folder away")
    change_of(compiled)
    compiled.write("../cache/checkouts/slot-1/tree/built", "600")
    compiled.exec("chown", "-R", "4242", f"../cache/{taken}")
    assert "100% worse" in compiled.unprivileged("check", "--base", "HEAD", code=1).stdout
    assert compiled.read("../cache/checkouts/slot-1/tree/built") == "600"
