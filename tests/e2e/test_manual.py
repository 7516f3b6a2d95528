"""The man page through man, and completion by pressing Tab in real shells."""
import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
# Ctrl-T prints the line as it stands, and empties it.
BASH = r"""bind -x '"\C-t": printf "<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='; source <(holdfast completion bash)"""
ZSH = r"""bindkey -e; show() { print -r -- "<<$BUFFER>>"; BUFFER= }; zle -N show; bindkey '^T' show
          autoload -U compinit"""
SHELLS = {
    "bash": ("bash", BASH),
    "bash-completion": ("bash", f"source {BASH_COMPLETION}; {BASH}"),
    "zsh": ("zsh", f"{ZSH}; compinit -u -D; source <(holdfast completion zsh)"),
    "zsh-fpath": ("zsh", f"{ZSH}; holdfast completion zsh > ~/_holdfast; fpath+=(~); compinit -u -D"),
}


def options_in(text):
    return set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", text, re.MULTILINE))


def command_names(project):
    names = re.findall(r"^  (?!holdfast)([a-z]+)  ", project.run("--help").stdout, re.MULTILINE)
    assert {"check", "hunt", "manual"} <= set(names)
    return names


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_the_man_page_has_every_command_option_and_example(project):
    shown = project.exec("man", "--warnings=w", "-l", "-", stdin=project.run("manual").stdout, env={"MANWIDTH": "200"})
    assert shown.stderr == ""
    commands, shared = shown.stdout.split("\nREPORT OPTIONS\n")
    sections = {text.split()[0]: text for text in commands.split("\n   holdfast ")[1:]}
    assert list(sections) == command_names(project)
    for name, section in sections.items():
        usage, examples = re.split(r"\nExamples?:\n", project.run(name, "--help").stdout)
        listed = options_in(section) | (options_in(shared) if "REPORT OPTIONS" in section else set())
        assert listed == options_in(usage) - {"--help"}, name
        for example in examples.splitlines():
            assert " ".join(example.split()) in " ".join(section.split())


def test_every_option_is_offered(project):
    for name in command_names(project):
        offered = re.findall(r"^(--\S+)\t", project.run("completion", "--", name, "--").stdout, re.MULTILINE)
        assert set(offered) == options_in(project.run(name, "--help").stdout)


def test_another_shell_is_refused(project):
    assert "expected bash or zsh, not 'fish'" in project.run("completion", "fish", code=2).stderr


def after_tab(project, shell, setup, lines):
    """What each line has become once Tab is pressed at its end."""
    project.write(".zshrc", f"{setup}\nPS1=ready:\n")
    argv = ["zsh", "-d", "-i"] if shell == "zsh" else ["bash", "--rcfile", ".zshrc", "-i"]
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", *argv], stdin=theirs, stdout=theirs, stderr=theirs,
                               cwd=project.root, env={**project.env, "TERM": "xterm", "ZDOTDIR": str(project.root)})

    def wait_for(pattern):
        screen = b""
        while not (found := re.search(pattern, screen, re.DOTALL)):
            assert select.select([ours], [], [], 120)[0], screen
            screen += os.read(ours, 4096)
        return found

    try:
        wait_for(b"ready:")
        results = {}
        for line in lines:
            os.write(ours, f"holdfast {line}\t\x14".encode())
            # bash puts the terminal in line mode while it prints, so typing goes on only after the next prompt.
            printed = wait_for(b"<<holdfast (.*?)>>" + (b".*ready:" if shell == "bash" else b""))
            results[line] = printed[1].decode().rstrip(" /")
        return results
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes(project, name):
    shell, setup = SHELLS[name]
    if not shutil.which(shell) or (name == "bash-completion" and not BASH_COMPLETION.exists()):
        pytest.skip(f"{name} is not installed")
    project.config("""
        parser speed: {kind: bench, run: 'true', description: 'a: b'}
        unit: {kind: flake, run: 'true', tags: [nightly, '$(touch ran)']}
        """)
    project.write("reports/gate.yml", "checks: {elsewhere: {kind: flake, run: 'true'}}\n")
    project.write("broken.yml", "checks: [\n")
    project.commit()
    project.git("branch", "trunk")
    project.run("record", "--", "true")
    [record] = [path.stem for path in (project.root / ".holdfast/records").glob("*.json")]
    expected = {
        "vali": "validate",
        "help hu": "help hunt",
        "check --fail": "check --fail-fast",
        "check --strict pa": r"check --strict parser\ speed",
        "check --config reports/gate.yml e": "check --config reports/gate.yml elsewhere",
        "check --config=reports/gate.yml e": "check --config=reports/gate.yml elsewhere",
        "check --config broken.yml u": "check --config broken.yml u",
        "check --config bro": "check --config broken.yml",
        "check --tag n": "check --tag nightly",
        "check --tag=n": "check --tag=nightly",
        "check --base tr": "check --base trunk",
        "check --out rep": "check --out reports",
        "check --annotations gitl": "check --annotations gitlab",
        "check --seed bro": "check --seed bro",
        "bisect u": "bisect unit",
        f"show {record[:6]}": f"show {record}",
        "hunt --times 3 -- sha256su": "hunt --times 3 -- sha256sum",
        "run cat bro": "run cat broken.yml",
    }
    assert after_tab(project, shell, setup, expected) == expected
    assert not (project.root / "ran").exists()
