"""The git state in a report, in every kind of repository."""
import hashlib
import os
import shutil

import pytest


def state(project, *args, **options):
    return project.report("hunt", "--times", "2", *args, "--", "true", **options)["git"]


def sh(project, script, **options):
    return project.exec("sh", "-ec", script, **options)


@pytest.fixture
def repository(project):
    for name in ("a", "in/b", "out/c"):
        project.write(name, f"{name}\n")
    project.write(".gitignore", "*.log\n")
    project.commit()
    return project


def test_outside_a_repository_there_is_no_state(project):
    assert state(project) is None


def test_before_the_first_commit(project):
    project.git("init", "-q", "-b", "main")
    assert state(project) == {"commit": None, "branch": "main", "dirty": False, "diffSha256": None}
    project.write("a", "a\n")
    assert state(project)["dirty"] is True


def test_the_digest_is_as_documented_and_staging_does_not_change_it(repository):
    sh(repository, "echo new > a; rm in/b; echo x > 'é x'; chmod +x 'é x'; echo log > ignored.log")
    a, x = repository.git("hash-object", "a", "é x").split()
    expected = hashlib.sha256(f"100644 {a}\ta\0" "000000 \tin/b\0" f"100755 {x}\té x\0".encode()).hexdigest()
    assert state(repository)["diffSha256"] == expected
    repository.git("add", "-A")
    assert state(repository, cwd="out")["diffSha256"] == expected


KINDS = {
    "plain": "true",
    "detached": "git checkout -q --detach",
    "linked worktree": "cd ..; mv project main; git -C main worktree add -q ../project -b side",
    "shallow": "git commit -q --allow-empty -m 2; cd ..; mv project far;"
               "git clone -q --depth 1 file://$PWD/far project",
    "blobless": "git config uploadpack.allowFilter true; cd ..; mv project far;"
                "git clone -q --filter=blob:none file://$PWD/far project",
    "sparse": "git sparse-checkout set in",
    "sparse index": "git sparse-checkout set --sparse-index in",
    "split index": "git config core.splitIndex true; git update-index --split-index",
    "sha256": "rm -rf .git; git init -q -b main --object-format=sha256; git add -A; git commit -qm 1",
    "clean filter": "git config filter.up.clean 'tr a-z A-Z'; echo 'b filter=up' > .gitattributes;"
                    "git add --renormalize .; git add -A; git commit -qm 2",
    "crlf": "git config core.autocrlf true; rm a in/b; git checkout -q .",
    "no file modes": "git config core.fileMode false; chmod +x in/b",
}


@pytest.mark.parametrize("kind", KINDS)
def test_clean_is_clean_and_dirty_is_dirty(repository, kind):
    sh(repository, KINDS[kind] + '; touch -d tomorrow "$HOME/../project/in/b"')
    head = repository.git("rev-parse", "HEAD")
    branch = repository.git("branch", "--show-current") or None
    listing = f"find '{repository.sandbox}' -path '*/.git/*' -type f -exec cksum {{}} + | sort"
    before = sh(repository, listing).stdout
    assert state(repository) == {"commit": head, "branch": branch, "dirty": False, "diffSha256": None}

    repository.write("a", "edited\n")
    blob = repository.git("hash-object", "a")
    assert state(repository)["diffSha256"] == hashlib.sha256(f"100644 {blob}\ta\0".encode()).hexdigest()
    assert sh(repository, listing).stdout == before


def test_a_file_that_a_deeper_gitignore_lets_back_in_is_a_change(repository):
    repository.write("in/.gitignore", "!kept.log\n")
    repository.commit()
    repository.write("in/other.log", "")
    assert state(repository)["dirty"] is False
    repository.write("in/kept.log", "")
    assert state(repository)["dirty"] is True


def test_each_state_of_a_submodule_has_its_own_digest(repository):
    sh(repository, "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib")
    repository.commit()
    digests = [state(repository)["diffSha256"]]
    for edit in ("echo 1 > a", "echo 2 > a", "git commit -qam moved", "echo new > untracked"):
        sh(repository, edit, cwd="lib")
        digests.append(state(repository)["diffSha256"])
    assert digests[0] is None and len(set(digests)) == 5
    repository.git("submodule", "deinit", "--force", "lib")
    assert state(repository)["dirty"] is False


def test_a_merge_conflict_is_dirty(repository):
    sh(repository, "git checkout -qb side; echo 1 > a; git commit -qam 1; git checkout -q main; echo 2 > a;"
                   "git commit -qam 2; ! git merge -q side")
    assert state(repository)["dirty"] is True


def test_holdfasts_own_files_do_not_count(repository):
    repository.write("in/.holdfast/records/r.json", "{}")
    repository.write("reports/report.json", "{}")
    assert state(repository, "--out", "reports")["dirty"] is False
    assert state(repository)["dirty"] is True


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_repository_is_unknown_until_the_user_trusts_it(repository):
    sh(repository, "chown -R 12345 .")
    unknown = state(repository)
    assert unknown["dirty"] is None and unknown["commit"] is None
    remedy = unknown["problem"].split("run: ")[1]
    assert remedy == f"git config --global --add safe.directory {repository.root}"
    sh(repository, remedy, cwd="..")
    assert state(repository)["dirty"] is False


def test_a_damaged_repository_is_neither_clean_nor_dirty(repository):
    repository.write(".git/index", b"DIRC nonsense, and long enough to be read as an index")
    damaged = state(repository)
    assert damaged["dirty"] is None and "git: " in damaged["problem"]


def test_an_ordinary_repository_needs_no_git_program(repository):
    (repository.sandbox / "bin").mkdir()
    (repository.sandbox / "bin/true").symlink_to(shutil.which("true"))
    without_git = {"PATH": str(repository.sandbox / "bin")}
    repository.write("new", "")
    assert state(repository, env=without_git) == state(repository)
    repository.git("update-index", "--split-index")
    assert "needs the git program" in state(repository, env=without_git)["problem"]


def test_a_large_tree_has_the_digest_that_a_small_one_would(repository):
    """Its index passes the size from which git is asked, and not libgit2."""
    before = repository.git("rev-parse", "HEAD")
    for number in range(200):
        repository.write(f"{'long' * 60}/" * 12 + str(number), "")
    repository.commit()
    assert (repository.root / ".git/index").stat().st_size > 512 << 10
    assert state(repository)["dirty"] is False
    sh(repository, "echo new > a; rm in/b; echo x > 'é x'")
    large = state(repository)
    repository.git("checkout", "-q", before)
    assert large["dirty"] is True and large["diffSha256"] == state(repository)["diffSha256"]
