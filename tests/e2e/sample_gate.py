"""The gate that both CI integrations are tried on."""


def write_sample_gate(project):
    """The size limit is on line 7 of holdfast.yml, and `unit` on line 8. Both hold until data.txt changes."""
    project.write("data.txt", "small\n")
    project.config("""
        size:
          kind: bench
          run: echo "bytes $(wc -c <data.txt)"
          hold:
            bytes: { max: 10 bytes }
        unit: { kind: flake, tags: [quick], runs: 4, run: "cat data.txt; grep -q small data.txt" }
    """)


def write_sample_step(project):
    """A test step in which `timer` is an old flake that fails the first run, and `size` fails once data.txt changes."""
    project.write("data.txt", "small\n")
    project.write("suite", """
        #!/bin/sh
        code=0
        fail() { echo "not ok - $1"; code=1; }
        echo 1..2
        if grep -q small "$(dirname "$0")/data.txt"; then echo "ok - size"; else fail size; fi
        if [ $((HOLDFAST_RUN % 3)) = 1 ]; then fail timer; else echo "ok - timer"; fi
        exit $code
    """)
    project.config("""
        tests:
          kind: test
          run: [./suite]
    """)
