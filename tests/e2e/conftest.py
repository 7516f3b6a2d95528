"""Fixtures that drive the built binary in a throw-away project, as a user would."""
import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("HOLDFAST_BIN", ROOT / "build/holdfast")).resolve()
SANITIZED = "HOLDFAST_SANITIZED" in os.environ
POSIX_ONLY = os.environ.get("HOLDFAST_POSIX_ONLY") == "1"
linux_only = pytest.mark.skipif(POSIX_ONLY, reason="this build lacks what only Linux has")


def validate(document, schema_name):
    jsonschema.validate(document, json.loads((ROOT / "schemas" / schema_name).read_text()))


def rules(check):
    """The rule ids of one check's findings."""
    return [finding["rule"] for finding in check["findings"]]


def finding(check, rule):
    assert rule in rules(check), check["findings"]
    return next(each for each in check["findings"] if each["rule"] == rule)


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def require_header(name):
    """Skips for a header that is not installed. Any other failure to compile must fail the test."""
    probe = f"#if __has_include(<{name}>)\nfound\n#endif\n"
    done = subprocess.run(["c++", "-E", "-P", "-xc++", "-"], input=probe, capture_output=True, text=True, check=True)
    if "found" not in done.stdout:
        pytest.skip(f"<{name}> is not installed")


def configure_legs(sample):
    """Checks for a matrix over $CC, in which each leg measures its own file, and a remote for their history."""
    sample.git("init", "-q", "--bare", "../remote.git")
    sample.write("holdfast.yml", f"""
        history: {{ remote: '{sample.sandbox}/remote.git' }}
        checks:
          size: {{ kind: bench, run: 'echo n $(cat data.txt $CC.txt | wc -c) B', hold: {{ n: {{ max: 10 B }} }} }}
          unit: {{ kind: flake, runs: 4, run: "true" }}
    """)


def unwatched(project):
    """The words that start a program as a user other than root, to whom the kernel allows no watching of files."""
    words = ["unshare", "-Ur", "sh", "-ec", "echo 0 > /proc/sys/user/max_inotify_instances;"
             'exec unshare -U --map-user=4242 --map-group=4242 "$@"', "sh"]
    if project.exec(*words, "true", code=None).returncode != 0:
        pytest.skip("this system has no user namespaces")
    return words


class Project:
    """A folder with its own home, cache and temporary folder, and none of the surrounding CI's variables."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.root = sandbox / "project"
        for name in ("project", "home", "tmp"):
            (sandbox / name).mkdir()
        self.env = {
            "PATH": f"{BINARY.parent}:{os.environ['PATH']}", "LANG": "C.UTF-8",
            "HOME": str(sandbox / "home"), "TMPDIR": str(sandbox / "tmp"),
            "GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.invalid",
            "LSAN_OPTIONS": os.environ.get("LSAN_OPTIONS", ""),
        }

    def write(self, name, content):
        """Text is dedented, and made executable when it starts with #!. Bytes are written as they are."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)
        return path

    def read(self, name):
        return (self.root / name).read_text()

    def config(self, checks):
        """Writes holdfast.yml around the given checks, the first of which lands on line 3."""
        body = textwrap.indent(textwrap.dedent(checks).lstrip("\n"), "  ")
        return self.write("holdfast.yml", "version: 1\nchecks:\n" + body)

    def exec(self, *argv, code=0, env=None, cwd=".", stdin=""):
        """Runs any program, and asserts its exit code unless `code` is None. No crash of holdfast ever passes."""
        done = subprocess.run([str(word) for word in argv], cwd=self.root / cwd, env={**self.env, **(env or {})},
                              input=stdin, capture_output=True, text=True, errors="replace", timeout=600)
        said = f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        if code is not None:
            assert done.returncode == code, said
        elif argv[0] == BINARY:
            assert done.returncode in (0, 1, 2, 3) and "Sanitizer" not in done.stderr, said
        return done

    def run(self, *args, **options):
        return self.exec(BINARY, *args, **options)

    def capped(self, megabytes, *args, **options):
        """Runs holdfast with a cap on its address space, which the sanitizers' shadow memory would not fit."""
        cap = "unlimited" if SANITIZED else megabytes * 1024
        return self.exec("sh", "-c", f'ulimit -v {cap}; exec "$@"', "sh", BINARY, *args, **options)

    def unprivileged(self, *args, **options):
        """Runs holdfast as a user whom permissions bind, which they do not root."""
        bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"] if os.geteuid() == 0 else []
        return self.exec(*bound, BINARY, *args, **options)

    def report(self, command, *args, **options):
        """Runs holdfast with --json. Every report that a test sees must fit the schema."""
        report = json.loads(self.run(command, "--json", *args, **options).stdout)
        validate(report, "report.schema.json")
        for check in report["checks"] if POSIX_ONLY else []:
            check["findings"] = [each for each in check["findings"] if each["rule"] != "sides-unwatched"]
        return report

    def check(self, *args, **options):
        """The only check of a report."""
        [check] = self.report(*args, **options)["checks"]
        return check

    def git(self, *args, **options):
        return self.exec("git", *args, **options).stdout.strip()

    def commit(self, message="change"):
        """Commits everything, making the repository first if need be, and returns the commit."""
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def corpus():
    """The folder of other people's outputs and schemas, which is not part of this repository."""
    if not os.environ.get("HOLDFAST_CORPUS"):
        pytest.skip("HOLDFAST_CORPUS is not set")
    return Path(os.environ["HOLDFAST_CORPUS"]).resolve()
