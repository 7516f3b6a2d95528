"""keygen, signed records and signed reports."""
import base64
import hashlib
import json
import shutil
import subprocess

import pytest

from conftest import rules
from recording import forge, record, stored

KEY, PUBLIC = "../key", "../key.pub"
CHECK = "a: { kind: record, run: [cat, data], key: key.pub }"


@pytest.fixture(autouse=True)
def key(project):
    project.run("keygen", KEY)
    return project.sandbox / "key"


def statement_in(path):
    return json.loads(base64.b64decode(json.loads(path.read_text())["payload"]))


def change_payload(path):
    envelope = json.loads(path.read_text())
    payload = base64.b64decode(envelope["payload"]).replace(b'"name":"', b'"name":"x', 1)
    path.write_text(json.dumps({**envelope, "payload": base64.b64encode(payload).decode()}))


def test_keygen_writes_a_private_pem_and_never_overwrites(project, key):
    pem = key.read_text()
    assert key.stat().st_mode & 0o777 == 0o600
    assert project.exec("openssl", "pkey", "-in", key, "-pubout").stdout == project.read(PUBLIC)
    assert "already exists" in project.run("keygen", KEY, code=2).stderr
    assert key.read_text() == pem
    project.write("other.pub", "mine")
    project.run("keygen", "other", code=2)
    assert project.read("other.pub") == "mine" and not (project.root / "other").exists()


@pytest.mark.parametrize("fault", ["unsigned", "other key", "envelope", "output", "edited", "forged"])
def test_verify_with_a_key_refuses_before_running_anything(project, fault):
    made = record(project, "--sign", KEY, "--", "touch", "ran")
    stored(project, made).write_bytes(json.dumps(made, indent=8).replace("\n", "\r\n").encode("utf-8-sig"))
    assert project.check("verify", made["id"], "--key", PUBLIC)["result"] == "REPRODUCED"
    (project.root / "ran").unlink()

    public = PUBLIC
    if fault == "unsigned":
        stored(project, made, ".intoto.jsonl").unlink()
    elif fault == "other key":
        project.run("keygen", "../other")
        public = "../other.pub"
    elif fault == "envelope":
        change_payload(stored(project, made, ".intoto.jsonl"))
    elif fault == "output":
        stored(project, made, ".output.txt").write_text("x")
    elif fault == "edited":
        stored(project, made).write_text(json.dumps({**made, "exitCode": 1}))
    else:
        signature = stored(project, made, ".intoto.jsonl")
        made = forge(project, made, exitCode=1)
        shutil.copy(signature, stored(project, made, ".intoto.jsonl"))
    check = project.check("verify", made["id"], "--key", public, code=3)
    assert rules(check) == ["record-damaged" if fault == "edited" else "bad-signature"]
    assert not (project.root / "ran").exists()


def test_a_bad_key_is_a_usage_error_that_does_not_print_it(project, key):
    secret = key.read_text().splitlines()[1]
    for source in ("absent", PUBLIC, "env:UNSET", key.read_text()):
        assert secret not in project.run("record", "--sign", source, "--", "touch", "ran", code=2).stderr
    assert not (project.root / "ran").exists()
    assert "private key" in project.run("verify", record(project, "--", "true")["id"], "--key", KEY, code=2).stderr


@pytest.mark.parametrize("name, signs", [
    ("HOLDFAST_SIGNING_KEY", True), ("HOLDFAST_SIGNING_KEY", False), ("MINE", True)])
def test_subjects_never_see_a_key_from_the_environment(project, key, name, signs):
    project.write("look.sh", "test -e looked || { env; cat /proc/$PPID/environ; } > looked")
    made = record(project, *(["--sign", f"env:{name}"] if signs else []), "--", "sh", "look.sh",
                  env={name: key.read_text()})
    assert "PATH=" in project.read("looked") and "PRIVATE KEY" not in project.read("looked")
    project.run("verify", made["id"], "--key", PUBLIC, code=0 if signs else 3)


def test_with_diff_refuses_to_keep_a_private_key(project, key):
    project.commit()
    shutil.copy(key, project.root)
    assert "private key" in project.run("record", "--with-diff", "--", "true", code=2).stderr


def test_a_check_with_a_key_takes_only_what_its_holder_recorded(project):
    shutil.copy(project.root / PUBLIC, project.root)
    project.config(CHECK)
    project.write("data", "one")
    assert rules(project.check("update")) == ["needs-signature"]
    assert rules(project.check("check", code=3)) == ["bad-signature"]
    assert rules(project.check("update", "--sign", KEY)) == []
    project.run("update")
    project.run("check")
    project.commit()

    project.write("data", "two")
    project.run("keygen", "../other")
    project.run("update", "--sign", "../other")
    assert "bad-signature" in rules(project.check("check", code=3))
    shutil.copy(project.sandbox / "other.pub", project.root / "key.pub")
    assert "policy-changed" in rules(project.check("check"))
    assert project.check("check", "--policy-from", "HEAD", code=1)["result"] == "DIFFERENT"


def test_a_signed_report_states_the_result_and_claims_only_a_clean_commit(project):
    project.config("a: { kind: record, run: [cat, data] }")
    project.write("data", "one")
    project.run("update")
    commit = project.commit()
    assert "--out" in project.run("check", "--sign", KEY, code=2).stderr
    for _ in range(2):
        project.run("check", "--sign", KEY, "--out", "out")
    statement = statement_in(project.root / "out/report.intoto.jsonl")
    digest = hashlib.sha256((project.root / "out/report.json").read_bytes()).hexdigest()
    assert [subject["digest"] for subject in statement["subject"]] == [{"sha256": digest}, {"gitCommit": commit}]
    assert (statement["predicate"]["result"], statement["predicate"]["passedTests"]) == ("PASSED", ["a"])

    project.write("data", "two")
    project.run("check", "--sign", KEY, "--out", "out", code=1)
    statement = statement_in(project.root / "out/report.intoto.jsonl")
    assert (statement["predicate"]["result"], statement["predicate"]["failedTests"]) == ("FAILED", ["a"])
    assert len(statement["subject"]) == 1


def test_some_checks_do_not_vouch_for_the_commit_nor_an_old_envelope_for_a_new_report(project):
    project.config("a: { kind: flake, run: 'true' }\nb: { kind: flake, run: 'false' }")
    project.commit()
    project.run("check", "a", "--sign", KEY, "--out", "out")
    envelope = project.root / "out/report.intoto.jsonl"
    assert [subject["name"] for subject in statement_in(envelope)["subject"]] == ["report.json"]
    project.run("check", "--out", "out", code=1)
    assert not envelope.exists()


def run_shards(project, *flags):
    for index in (1, 2):
        project.run("check", *flags, "--shard", f"{index}/2", "--out", f"../shards/{index}", code=None)


def merge_signed(project, *arguments, code=0):
    project.run("merge", *arguments, "--sign", KEY, "--out", "../out", code=code)
    return statement_in(project.sandbox / "out/report.intoto.jsonl")


def test_merge_signs_what_an_unsharded_check_would(project):
    project.config("a: { kind: flake, runs: 2, run: 'true' }\nb: { kind: flake, runs: 2, run: 'test -z \"$FAIL\"' }")
    commit = project.commit()
    project.run("check", "--sign", KEY, "--out", "../whole")
    run_shards(project, "--strict")
    statement = merge_signed(project, "../shards")
    digest = hashlib.sha256((project.sandbox / "out/report.json").read_bytes()).hexdigest()
    assert [subject["digest"] for subject in statement["subject"]] == [{"sha256": digest}, {"gitCommit": commit}]
    assert statement["predicate"] == statement_in(project.sandbox / "whole/report.intoto.jsonl")["predicate"]
    assert statement["predicate"]["result"] == "PASSED"

    half = merge_signed(project, "../shards/1", code=3)
    assert (half["predicate"]["result"], len(half["subject"])) == ("FAILED", 1)
    project.env["FAIL"] = "yes"
    run_shards(project)
    assert merge_signed(project, "../shards", code=1)["predicate"]["failedTests"] == ["b"]


def test_merge_vouches_for_no_commit_after_some_checks_or_one_dirty_shard(project):
    project.config("a: { kind: flake, runs: 2, run: 'true' }\nb: { kind: flake, runs: 2, run: 'true' }")
    project.commit()
    run_shards(project, "a")
    assert len(merge_signed(project, "../shards")["subject"]) == 1
    run_shards(project)
    project.write("untracked", "")
    project.run("check", "--shard", "2/2", "--out", "../shards/2")
    statement = merge_signed(project, "../shards")
    assert (statement["predicate"]["result"], len(statement["subject"])) == ("PASSED", 1)


def test_merge_signs_only_with_the_configuration_that_judged(project):
    config = project.config("a: { kind: flake, runs: 2, run: 'true' }")
    digest = hashlib.sha256(config.read_bytes()).hexdigest()
    project.commit()
    project.config("a: { kind: flake, runs: 3, run: 'true' }")
    project.commit()
    run_shards(project, "--policy-from", "HEAD~")
    sign = ["--sign", KEY, "--out", "../out"]
    assert "another configuration" in project.run("merge", "../shards", *sign, code=2).stderr
    assert not (project.sandbox / "out/report.json").exists()
    [named] = merge_signed(project, "../shards", "--policy-from", "HEAD~")["predicate"]["configuration"]
    assert named["digest"] == {"sha256": digest}

    assert "--out" in project.run("merge", "../shards", "--sign", KEY, code=2).stderr
    assert "needs --sign" in project.run("merge", "../shards", "--policy-from", "HEAD~", code=2).stderr
    project.run("hunt", "--out", "../hunted", "--", "true")
    assert "`holdfast check`" in project.run("merge", "../hunted", *sign, code=2).stderr


def test_an_unsigned_merge_keeps_an_envelope_only_while_it_is_true(project):
    project.config("a: { kind: flake, runs: 2, run: 'true' }")
    project.run("check", "--sign", KEY, "--out", "out")
    envelope = project.root / "out/report.intoto.jsonl"
    project.run("merge", "out", "--out", "out")
    assert envelope.exists()
    project.run("merge", "out", "--strict", "--out", "out")
    assert not envelope.exists()


@pytest.fixture
def cosign(project):
    """Runs cosign with no network, and says whether it accepts the envelope for that file."""
    offline = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("cosign"):
        pytest.skip("cosign is not on PATH")
    if subprocess.run([*offline, "true"], capture_output=True).returncode != 0:
        pytest.skip("cannot make a network namespace")

    def accepts(envelope, file):
        done = project.exec(*offline, "cosign", "verify-blob-attestation", "--key", PUBLIC, "--insecure-ignore-tlog",
                            "--signature", envelope, "--type", statement_in(envelope)["predicateType"], file, code=None)
        return done.returncode == 0
    return accepts


def test_cosign_accepts_our_envelopes_and_rejects_a_changed_byte(project, cosign):
    project.config("a: { kind: record, run: 'true' }")
    project.run("update")
    project.commit()
    project.run("check", "--sign", KEY, "--out", "out")
    made = record(project, "--sign", KEY, "--", "echo", "a")
    for envelope, file in ((stored(project, made, ".intoto.jsonl"), stored(project, made)),
                           (project.root / "out/report.intoto.jsonl", project.root / "out/report.json")):
        assert cosign(envelope, file)
        assert not cosign(envelope, project.write("changed", file.read_bytes().replace(b"1", b"2", 1)))
        change_payload(envelope)
        assert not cosign(envelope, file)
