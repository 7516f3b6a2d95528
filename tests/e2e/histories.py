"""A project with a remote, whose one check has a benchmark and whose other has a rare flake."""
import json


def write_project(project, history=""):
    """The benchmark takes as long as `cost` says. The test `timer` fails the first run wherever UNLUCKY is set."""
    project.write("cost", "100\n")
    project.write("suite", """
        #!/bin/sh
        echo 1..2; echo "ok - steady"
        [ "$UNLUCKY$HOLDFAST_RUN" != yes1 ] && echo "ok - timer" || { echo "not ok - timer"; exit 1; }
    """)
    project.write("holdfast.yml", f"""
        version: 1
        {history}
        checks:
          speed: {{ kind: bench, run: 'echo "parse: $(cat cost) ms"', runs: 2, hold: {{ parse: {{ regress: 5% }} }} }}
          tests: {{ kind: test, run: [./suite], budget: 1s, setup: 'pwd >> "$HOME/built"' }}
    """)
    project.commit()
    project.git("init", "-q", "--bare", "-b", "main", "../remote.git")
    project.git("remote", "add", "origin", (project.sandbox / "remote.git").as_uri())
    commit = project.commit()
    project.git("push", "-q", "origin", "main")
    return commit


def report_on(project, cost=None, name="report.json", check="speed", **options):
    """Commits that cost, and returns the path of the commit's report."""
    if cost is not None:
        project.write("cost", f"{cost}\n")
        project.commit()
    return project.write(f"../{name}", project.run("check", check, "--json", code=None, **options).stdout)


def shown(project, *args, **options):
    return json.loads(project.run("history", "show", "--json", *args, **options).stdout)


def values(project, *args, **options):
    return [point["value"] for series in shown(project, *args, **options)["series"] for point in series["points"]]


def rewrite_history(project, files):
    """Commits these files, by path, to the history's ref."""
    index = {"GIT_INDEX_FILE": str(project.sandbox / "index")}
    project.git("read-tree", "refs/holdfast/history", env=index)
    for path, text in files.items():
        blob = project.git("hash-object", "-w", "--stdin", stdin=text)
        project.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", env=index)
    commit = project.git("commit-tree", "-p", "refs/holdfast/history", "-m", "by hand",
                         project.git("write-tree", env=index))
    project.git("update-ref", "refs/holdfast/history", commit)
