"""Each side runs its own files, and is alike in all but the change. No subject here reads a clock."""
import json
import os
import shutil
import signal
import subprocess
import time
from random import Random

import pytest
from conftest import BINARY, finding, linux_only, rules, unwatched

COMPARE = ["compare", "--base", "HEAD", "--number", "t"]
# Prints as Google Benchmark does, so that a slowdown below a factor of two is linked in other layouts.
SUITE = r"""
    #include <stdio.h>
    #include <string.h>
    int main(int count, char **words) {
      for (int i = 1; i < count; i++) if (strstr(words[i], "--benchmark_list_tests")) return puts("BM_A") < 0;
      printf("Benchmark Time CPU Iterations\nBM_A %d ns %d ns 10000\n", COST, COST);
    }
"""


@pytest.fixture
def doubled(project):
    """bench.sh prints what `cost` holds, which is 10 in the base and 20 in head."""
    project.write(".gitignore", "built\nout\n")
    project.write("cost", "10")
    project.write("bench.sh", '#!/bin/sh\necho t: $(cat "${0%/*}/cost") B\n')
    project.commit()
    project.write("cost", "20")
    return project


def verdict(project, *words, **options):
    check = project.check(*COMPARE, *words, code=None, **options)
    return check["verdict"], *rules(check)


def test_a_path_to_the_users_tree_leads_each_side_to_its_own(doubled):
    root, link = doubled.root, doubled.sandbox / "link"
    link.symlink_to(root)
    env = {"WORKSPACE": str(root), "PATH": f"{root}:{doubled.env['PATH']}"}
    for command in ([root / "bench.sh"], [link / "bench.sh"], ["bench.sh"], ["$HOLDFAST_TREE/bench.sh"],
                    *(["sh", "-c", script] for script in
                      (f"sh {root}/bench.sh", 'cd "$WORKSPACE" && ./bench.sh', "sh ${WORKSPACE}/bench.sh"))):
        assert verdict(doubled, "--", *command, env=env) == ("broken", "regression"), command


def test_data_that_only_the_user_has_is_shared_and_an_output_is_not(doubled):
    doubled.write("out/data/weight", "3")
    script = 'cp cost "$WORKSPACE/built"; echo t: $(( $(cat cost) * $(cat "$WORKSPACE/out/data/weight") )) B'
    for setup in ([], ["--setup", 'cat "$WORKSPACE/out/data/weight"']):
        check = doubled.check(*COMPARE, *setup, "--", "sh", "-c", script, env={"WORKSPACE": str(doubled.root)}, code=1)
        assert check["numbers"][0]["comparison"]["baseMedian"] == 30
        assert doubled.read("built") == "20"


def test_a_build_folder_of_the_users_is_never_lent(doubled):
    doubled.exec("sh", "-c", "mkdir out; cp cost bench.sh out")
    setup = f"[ -d out ] || cp -a {doubled.root}/out . || exit; cmp -s cost out/cost || cp cost out"
    assert verdict(doubled, "--setup", setup, "--", "out/bench.sh") == ("broken", "regression")
    assert verdict(doubled, "--", "sh", "-c", f"cd {doubled.root}/out && ./bench.sh") == ("untrusted", "same-file")
    assert doubled.read("out/cost") == "20"


def test_a_build_folder_outside_the_tree_is_each_sides_own(doubled):
    build = doubled.sandbox / "build"
    words = ["--setup", f"mkdir -p {build} && cp cost bench.sh {build}", "--", build / "bench.sh"]
    assert verdict(doubled, *words) == ("broken", "regression")
    assert (build / "cost").read_text() == "20"


@linux_only
@pytest.mark.parametrize("script, cause", [
    ("sh {root}/bench.sh", "the base used head's cost"),
    ("echo t: $(cat {root}/built) B", "the base used head's built"),
    ("echo t: $(cat {outside}) B", "reads cost, but the base's run opened nothing that it read or built"),
])
def test_what_a_script_reaches_by_itself_is_seen(doubled, script, cause):
    outside = doubled.sandbox / "installed"
    doubled.git("stash", "-q")
    doubled.write("build.sh", f"cp cost built; cp cost {outside}")
    doubled.write("run.sh", script.format(root=doubled.root, outside=outside))
    doubled.commit()
    doubled.git("stash", "pop", "-q")
    check = doubled.check(*COMPARE, "--setup", "sh build.sh", "--", "sh", "run.sh", code=3)
    assert rules(check) == ["same-file"] and cause in check["summary"]
    assert outside.read_text() == "20"


def test_a_run_that_opens_none_of_its_sides_files_shows_nothing(doubled):
    assert verdict(doubled, "--", "echo", "t: 1 B") == ("untrusted", "same-file")
    for command, code in ((["echo", "t: 1 B"], 3), (["./bench.sh"], 1)):
        doubled.exec(*unwatched(doubled), BINARY, *COMPARE, "--", *command, code=code)
    doubled.commit()
    assert verdict(doubled, "--", "echo", "t: 1 B") == ("held",)


def test_a_file_that_something_else_opens_once_is_no_overlap(doubled):
    editor = f'[ "$PWD" = {doubled.root} ] || [ -e "$HOME/read" ] || cp {doubled.root}/cost "$HOME/read"'
    doubled.write("../home/editor.sh", editor)
    assert verdict(doubled, "--", "sh", "-c", '. "$HOME/editor.sh"; ./bench.sh') == ("broken", "regression")
    assert doubled.read("../home/read") == "20"


def test_watching_takes_the_place_of_the_warm_up(doubled):
    for warmup in (0, 1):
        doubled.write("../home/runs", "")
        doubled.run(*COMPARE, "-w", warmup, "--", "sh", "-c", 'echo $HOLDFAST_RUN >> "$HOME/runs"; ./bench.sh', code=1)
        assert doubled.read("../home/runs").split().count("0") == 2


def test_an_install_that_the_base_takes_over_is_given_back(doubled):
    doubled.env["PYTHONUSERBASE"] = str(doubled.sandbox / "user")
    site = doubled.exec("python3", "-m", "site", "--user-site").stdout.strip()
    os.makedirs(site)
    doubled.write("cost", "10")
    doubled.write("install.sh", f'echo "$PWD/src" > {site}/lib.pth')
    doubled.write("src/lib.py", "print('t: 10 B')")
    doubled.commit()
    doubled.write("src/lib.py", "print('t: 200 B')")
    assert verdict(doubled, "--setup", "sh install.sh", "--", "python3", "-c", "import lib") == ("broken", "regression")
    assert doubled.exec("python3", "-c", "import lib").stdout == "t: 200 B\n"


def test_a_hooks_repository_and_a_jobs_later_steps_are_out_of_the_bases_reach(doubled):
    steps = doubled.write("../steps", "")
    env = {"GIT_DIR": str(doubled.root / ".git"), "GITHUB_PATH": str(steps)}
    setup = 'echo "$PWD" >> "$GITHUB_PATH"; git config last.setup "$PWD"'
    assert verdict(doubled, "--setup", setup, "--", "./bench.sh", env=env) == ("broken", "regression")
    assert steps.read_text().split() == [doubled.git("config", "last.setup")] == [str(doubled.root)]


@pytest.mark.parametrize("lacks, files", [("sparse", 1), ("pointers", 2), ("one pointer", 2), ("nothing", 2)])
def test_the_base_lacks_what_the_users_tree_lacks(project, lacks, files):
    if lacks != "sparse" and not shutil.which("git-lfs"):
        pytest.skip("git-lfs is not installed")
    project.commit()
    if lacks != "sparse":
        project.exec("sh", "-ec", "git lfs install --skip-repo --skip-smudge; git lfs track 'data/**'")
    for name in "ab":
        project.write(f"data/{name}/input", name + "\n" * 100)
    project.write("bench.sh", "echo t: $(( $(cat cost) * $(cat data/*/* | wc -l) )) B")
    for cost in ("10", "20"):
        project.write("cost", cost)
        project.commit()
    project.exec("sh", "-ec", 'git clone -q "file://$PWD" ../job; cd ../job;' + {
        "sparse": "git sparse-checkout set data/a", "pointers": "true",
        "one pointer": "git lfs pull -I data/a", "nothing": "git lfs pull"}[lacks])
    assert len(list(project.sandbox.glob("job/data/*/input"))) == files
    check = project.check("compare", "--base", "HEAD~", "--number", "t", "--", "sh", "bench.sh", cwd="../job", code=1)
    assert check["numbers"][0]["comparison"]["change"] == 1


def test_a_partial_clone_fetches_the_changed_files_together(project):
    for value in "12":
        for number in range(30):
            project.write(f"test_{number}.py", f"def test_{number}(): assert {value}\n")
        project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", f"file://{project.root}", "../job")
    trace = project.sandbox / "trace"
    project.run("test", "--cmd", "echo 1..1; echo ok 1", cwd="../job", env={"GIT_TRACE": str(trace)})
    assert trace.read_text().count("built-in: git fetch") == 1


@linux_only
def test_bisect_and_verify_keep_out_of_the_users_tree_too(doubled):
    doubled.write("run.sh", f"sh {doubled.root}/bench.sh")
    doubled.config("own: { kind: bench, run: ./bench.sh, hold: { t: { max: 30 B } } }\n"
                   "strays: { kind: bench, run: sh run.sh, hold: { t: { max: 30 B } } }")
    good = doubled.commit()
    doubled.run("record", "--", "sh", "run.sh")
    [record] = doubled.root.glob(".holdfast/records/*.json")
    doubled.write("cost", "40")
    bad = doubled.commit()
    doubled.write("cost", "50")
    assert doubled.check("bisect", "own", "--good", good, code=None)["culprit"]["commit"] == bad
    assert "used the working tree's cost" in doubled.run("bisect", "strays", "--good", good, code=3).stdout
    assert "cost" in finding(doubled.check("verify", "--at-commit", record, code=3), "same-file")["message"]


@pytest.fixture
def linked(project):
    """Its configure step remembers the linker, as libtool's does."""
    project.write("b.c", SUITE)
    project.write("configure", 'echo "LD = $(cc -print-prog-name=ld)" > config.mk')
    project.write("Makefile", b"include config.mk\nb: b.c cost\n\tcc -DCOST=$$(cat cost) -c b.c\n"
                              b"\t$(LD) -r b.o -o all.o\n\tcc all.o -o b -Wl,-Map=b.map\n")
    project.config("c: {kind: bench, setup: sh configure && make, run: [./b], harness: google-benchmark, "
                   "explain: false, hold: {'*': {regress: 5%}}}")
    project.write(".gitignore", "b\n*.o\n*.map\nconfig.mk\n")
    project.write("cost", "1000")
    project.commit()
    project.write("cost", "1300")
    project.exec("sh", "-c", "sh configure && make")
    return project


def build_of(project):
    return {path.name: (path.read_bytes(), path.name == "config.mk" or path.stat().st_mtime_ns)
            for path in project.root.iterdir() if path.is_file()}


@linux_only
def test_other_layouts_are_linked_outside_the_users_build(linked):
    before = build_of(linked)
    for _ in range(2):
        assert linked.check("check", "--base", "HEAD", code=1)["numbers"][0]["comparison"]["layouts"] == 8
        assert build_of(linked) == before


def test_a_signal_at_any_moment_leaves_the_users_build_and_the_next_verdict_sound(linked):
    def start():
        shutil.rmtree(linked.sandbox / "home/.cache", ignore_errors=True)
        return subprocess.Popen([BINARY, "check", "--base", "HEAD"], cwd=linked.root, env=linked.env,
                                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    before, began, random = build_of(linked), time.monotonic(), Random(1)
    assert start().wait() == 1
    length = time.monotonic() - began
    for _ in range(int(os.environ.get("HOLDFAST_SIGNALS", 6))):
        job = start()
        time.sleep(random.uniform(0, length))
        job.send_signal(random.choice([signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL]))
        job.wait()
        # The user's own `setup` may have been cut short.
        linked.exec("sh", "-c", "sh configure && make")
        assert build_of(linked) == before
        check = json.loads(linked.run("check", "--base", "HEAD", "--json", code=1).stdout)["checks"][0]
        assert check["numbers"][0]["comparison"]["change"] == pytest.approx(0.3)
