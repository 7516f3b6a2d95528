"""A program that the change cannot have reached is not timed, and every other one is."""
import random

import pytest
from conftest import linux_only, require, rules

CHECK = "speed: {kind: bench, %s, explain: false, hold: {t: {regress: 5%%}}}"


def rewrite(name, text):
    return lambda project: project.write(name, text)


def relink(project):
    (project.root / "link").unlink()
    (project.root / "link").symlink_to("b.txt")


def ways(word):
    """By name: the files, the check's keys, and an edit that the run can see. None of them changes the number, so
    only the evidence can tell that the program is another."""
    def script(line):
        return {"b.sh": f"{line}\necho t: 5.00 ms\n"}

    sh = "run: [sh, b.sh]"
    return {
        "content": ({**script(f"cat {word}/a > /dev/null"), f"{word}/a": "1"}, sh, rewrite(f"{word}/a", "2")),
        "warm cache": ({"b.py": f"import {word}\nprint('t: 5.00 ms')\n", f"{word}.py": "A = 1\n"},
                       "run: [python3, b.py], setup: python3 b.py", rewrite(f"{word}.py", "A = 22\n")),
        "a file appears": (script(f"test -e {word} || :"), sh, rewrite(word, "")),
        "a file goes": ({**script(f"test -e {word} || :"), word: ""}, sh,
                        lambda project: (project.root / word).unlink()),
        "a listing": ({**script(f"ls {word} > /dev/null"), f"{word}/a": ""}, sh, rewrite(f"{word}/b", "")),
        "a link": ({**script("cat link > /dev/null"), "a.txt": "1", "b.txt": "2"}, sh, relink),
        "a mode": ({**script(f"test -x {word} || :"), word: ""}, sh,
                   lambda project: (project.root / word).chmod(0o755)),
        "a library": ({"main.c": '#include <stdio.h>\nint f();\nint main() { f(); puts("t: 5.00 ms"); }',
                       f"{word}.c": "int f() { return 1; }"},
                      f"run: [./main.out], setup: 'cc -shared -fPIC {word}.c -o libf.so && "
                      "cc main.c -L. -lf -Wl,-rpath,\\$ORIGIN -o main.out'",
                      rewrite(f"{word}.c", "int f() { return 2; }")),
        "a grandchild": ({**script(f"sh -c 'sh -c \"cat {word}\"; :' > /dev/null"), word: "1"}, sh, rewrite(word, "2")),
        "a generated file": ({**script("cat made.out > /dev/null"), word: "1"}, f"{sh}, setup: cp {word} made.out",
                             rewrite(word, "2")),
        "a file that setup makes or not": ({**script("test -e made.out || :"), word: "1"},
                                           f"{sh}, setup: 'grep 1 {word} || touch made.out'", rewrite(word, "2")),
    }


@linux_only
@pytest.mark.parametrize("way", ways(""))
def test_whatever_a_run_depends_on_makes_it_measured(project, way):
    chance = random.Random(way)
    files, keys, edit = ways("w" + "".join(chance.choices("abcdefgh", k=6)))[way]
    for name, text in {**files, "NOTES": "old", ".gitignore": "*.out\n*.so\n__pycache__\n"}.items():
        project.write(name, text)
    (project.root / "link").symlink_to("a.txt")
    project.config(CHECK % keys)
    first = project.commit()

    project.write("NOTES", "new")
    check = project.check("check", "--base", "HEAD")
    assert (check["result"], check["numbers"][0]["measured"]) == ("IDENTICAL", False)
    assert project.check("check", "--base", "HEAD", "--measure", "all")["result"] == "HELD"

    edit(project)
    if chance.random() < 0.5:
        project.commit()
    # The last is also seen as a base that used nothing of what it built.
    assert project.check("check", "--base", first, code=None)["result"] == (
        "UNTRUSTED" if way == "a file that setup makes or not" else "HELD")


def test_a_side_that_fails_is_not_identical(project):
    project.write("b.sh", 'echo t: 5.00 ms; test -z "$FAIL"')
    project.config(CHECK % "run: [sh, b.sh]")
    project.commit()
    assert project.check("check", "--base", "HEAD", env={"FAIL": "1"}, code=3)["verdict"] == "untrusted"


@linux_only
def test_go_times_only_the_packages_that_a_change_reaches(project):
    require("go")
    project.write("go.mod", "module m\ngo 1.19\n")
    sources = {"a": "const Text = `x\n\ny`", "b": "const Text = `z`", "c": 'import "m/a"\nconst Text = a.Text'}
    for name, source in sources.items():
        project.write(f"{name}/{name}.go", f"package {name}\n{source}\n")
        project.write(f"{name}/{name}_test.go", f"""
            package {name}
            import "testing"
            var sink []byte
            func Benchmark_{name}(b *testing.B) {{ for i := 0; i < b.N; i++ {{ sink = []byte(Text) }} }}
            """)
    project.config("speed: {kind: bench, run: [go, test, -bench, ., -benchtime, 100000x, ./...], "
                   "hold: {'*': {regress: 2000%}}}")
    project.commit()

    def timed():
        check = project.check("check", "--base", "HEAD")
        assert "run-whole" not in rules(check)
        return {each["name"][-1] for each in check["numbers"] if "verdict" in each and each.get("measured", True)}

    project.write("a/a.go", f"// A comment.\n\npackage a\n{sources['a']}  // Another.\n")
    assert timed() == set()
    project.write("a/a.go", "package a\nconst Text = `x\ny`\n")
    assert timed() == {"a", "c"}


def test_a_change_to_prose_runs_nothing_unless_it_falsifies_a_quoted_number(project):
    project.write("b.sh", "echo size: 5 B")
    project.write("README.md", "It takes 5 B <!-- holdfast: speed/size -->.\n")
    project.write("NOTES.md", "Old.\n")
    project.config("speed: {kind: bench, run: [sh, b.sh], paths: ['**', '!**/*.md'], hold: {size: {regress: 5%}}}")
    project.commit()
    project.write("NOTES.md", "New.\n")
    assert project.check("check", "--base", "HEAD")["verdict"] == "skipped"
    project.write("README.md", "It takes 4 B <!-- holdfast: speed/size -->.\n")
    assert project.check("check", "--base", "HEAD", code=1)["verdict"] == "broken"
