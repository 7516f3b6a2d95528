"""Secrets reach nothing that is shown or stored, and masking them changes no verdict."""
import base64
import json
import urllib.parse

from conftest import rules
from mock_host import TOKEN as COMMENT_TOKEN
from mock_host import serving

SECRET = "MadeUp/Qx7Zr4+Lm2Vb9&Kt5Wn8Yp3Hd6"


def history_objects(project):
    return project.git("cat-file", "--batch-all-objects", "--batch", cwd="../remote.git")


def with_remote(project):
    project.git("init", "-q", "--bare", "../remote.git")
    project.commit()
    project.git("remote", "add", "origin", "../remote.git")


def test_a_token_planted_wherever_text_enters_is_in_no_report_comment_or_history(project):
    forms = [SECRET, urllib.parse.quote(SECRET, safe=""), base64.b64encode(f"me:{SECRET}".encode()).decode(),
             SECRET[:20] + "...", "..." + SECRET[-14:], "word " * 46 + SECRET]
    project.write("../forms", "\n".join(forms) + "\n")
    project.write("suite", """
        #!/bin/sh
        echo "log $DEPLOY_TOKEN" >&2
        { echo '<testsuite>'
          sed 's/&/\\&amp;/g' "$HOME/../forms" | while read -r form; do
            [ $((HOLDFAST_RUN % 2)) = 0 ] || failure="<failure message='$form'>$form</failure>"
            echo "<testcase classname='$form' name='$form' file='$form'>$failure</testcase>"
          done
          echo '</testsuite>'; } > "$HOLDFAST_REPORT"
        exit $((HOLDFAST_RUN % 2))
    """)
    project.write(".gitignore", "out\nrecords\n")
    project.write("holdfast.yml", """
        checks:
          hunt: { kind: flake, run: [./suite], runs: 4, keep_logs: out/logs }
          step: { kind: test, run: [./suite], budget: 2s }
          number:
            kind: bench
            run: printf '[{"name":"%s","value":5,"unit":"ms"}]' "$DEPLOY_TOKEN"
          failure: { kind: bench, run: 'env; exit 1', env: { COPY: $DEPLOY_TOKEN } }
          setup: { kind: flake, run: 'true', setup: 'cat "$HOME/../forms"; exit 1' }
          record: { kind: record, run: 'echo "as ${DEPLOY_TOKEN:-none}" | tee out.txt', files: [out.txt] }
    """)
    project.run("update")
    (project.root / "out.txt").unlink()
    project.write(".gitignore", "out\nout.txt\n")
    with_remote(project)
    env = {"DEPLOY_TOKEN": SECRET}
    shown = [project.run("check", "-v", "--out", "out", "--label", SECRET, "--annotations=github", env=env, code=1)]
    for index in (1, 2):
        shown.append(project.run("check", "--shard", f"{index}/2", "--out", f"out/{index}", env=env, code=None))
    project.run("history", "add", "out/report.json", "--push")
    with serving("github") as host:
        event = project.write("../event.json", json.dumps({"pull_request": {"number": 7}}))
        job = {**host.variables(), "GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event)}
        project.run("comment", "out/report.json", env={**job, "HOLDFAST_COMMENT_TOKEN": COMMENT_TOKEN})
        texts = [*host.bodies(), history_objects(project), *(done.stdout + done.stderr for done in shown),
                 *(path.read_text() for path in (project.root / "out").rglob("*") if path.is_file())]
    assert len(texts) > 25 and all("***" in text.replace("\\", "") for text in texts[:3])
    pieces = {form[at:at + 6] for form in (SECRET, forms[2][8:-4]) for at in range(len(form) - 5)}
    assert [piece for piece in pieces if any(piece in text for text in texts)] == []


def test_an_ordinary_value_changes_no_verdict_name_or_digest(project):
    project.write("out", "postgres: 5 ms\nfalse: 6 ms\n")
    project.config("b: { kind: bench, run: cat out }\nr: { kind: record, run: cat out }")
    env = {"POSTGRES_PASSWORD": "postgres", "TOKENIZERS_PARALLELISM": "false", "TOKENIZER": "postgres: 5 ms"}
    project.run("update", env=env)
    assert project.read("records/r.output.txt") == project.read("out")
    for variables in (env, {}):
        bench, record = project.report("check", env=variables)["checks"]
        assert [number["name"] for number in bench["numbers"]] == ["postgres", "false"]
        assert record["result"] == "REPRODUCED"


def test_two_outputs_that_are_masked_alike_still_differ(project):
    project.write("out", "backend: postgres\n")
    project.config("r: { kind: record, run: cat out, secrets: [ONE, OTHER] }")
    env = {"ONE": "postgres", "OTHER": "mysql"}
    assert "the value of ONE" in project.run("update", env=env, code=3).stdout
    project.run("update")
    project.run("check", env=env)
    project.write("out", "backend: mysql\n")
    assert "output-changed" in rules(project.check("check", env=env, code=1))


def keep_run(project, name, cwd="."):
    project.write(f"{cwd}/name", name)
    project.git("commit", "-qam", "name", cwd=cwd)
    project.run("check", "--out", project.sandbox / "out", cwd=cwd)
    project.run("history", "add", project.sandbox / "out", "--push", cwd=cwd)
    return project.git("rev-parse", "HEAD", cwd=cwd)


def reachable(project):
    return project.git("log", "-p", "refs/holdfast/history", cwd="../remote.git")


def test_a_purged_run_is_in_no_commit_and_no_clone_brings_it_back(project):
    project.config("t: { kind: flake, runs: 2, run: 'echo 1..1; echo ok 1 - $(cat name)' }")
    project.write("name", "")
    with_remote(project)
    keep_run(project, "harmless-one")
    by_commit = keep_run(project, "leaked-by-name")
    keep_run(project, "leaked-by-value")
    project.exec("cp", "-r", ".", "../synced")
    project.exec("cp", "-r", ".", "../unsynced")
    for ref in project.git("for-each-ref", "--format=%(refname)", "refs/holdfast/synced").split():
        project.git("update-ref", "-d", ref, cwd="../unsynced")

    project.run("history", "purge", by_commit, code=2)
    project.run("history", "purge", "--push", code=1)
    project.run("history", "purge", by_commit, "--push")
    project.run("history", "purge", "--push", env={"API_TOKEN": "leaked-by-value"})
    for clone in ("synced", "unsynced"):
        keep_run(project, f"harmless-{clone}", cwd=f"../{clone}")
    assert "leaked" not in reachable(project)
    assert all(f"harmless-{name}" in reachable(project) for name in ("one", "synced", "unsynced"))

    project.git("update-ref", "-d", "refs/holdfast/history", cwd="../remote.git")
    keep_run(project, "afresh")
    assert "afresh" in reachable(project) and "harmless" not in reachable(project)
    assert "harmless-one" in project.git("log", "-p", "refs/holdfast/deleted")
