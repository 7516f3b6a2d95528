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
