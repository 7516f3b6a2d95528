# holdfast's own gate. .ci/run runs it, and so does .github/workflows/gate.yml.
version: 1
defaults:
  setup: [scripts/test, --show-only]
  timeout: 10m
checks:
  canary:
    description: The binary can go red and green, in as many cases as the README says.
    kind: bench
    run: [build/holdfast, canary]
    runs: 2
    warmup: 0
    hold:
      cases: { match: 'CANARY PASS (\d+)/', min: 15 }
  footprint:
    description: holdfast stays small beside what it measures.
    kind: bench
    run: [build/holdfast, hunt, --times, 200, --, "true"]
    hold:
      process.max_rss: { max: 32 MiB }
      binary: { size: build/holdfast }
  edges:
    description: The unit tests that start real processes and write real files do not flake.
    kind: flake
    run: [build/tests/unit_tests, "[process],[store]"]
    runs: 20
  commands:
    description: Programs are written against these commands and flags, so a change to them is a deliberate one.
    kind: record
    run: build/holdfast --help | awk '/^  [a-z]+  / { print $1 }' | while read -r name; do
      build/holdfast "$name" --help | grep -oE '^ +(-., )?--[a-z-]+' | awk -v name="$name" '{ $1 = $1; print name, $0 }'; done
    record: tests/records/commands.json
