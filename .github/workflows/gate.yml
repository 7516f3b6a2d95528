name: gate

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: scripts/test
      - run: scripts/check-includes

  holdfast:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The action keeps ccache's folder only if it finds ccache.
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends ccache
      - id: gate
        uses: ./integrations/github-action
      - if: ${{ !cancelled() && steps.gate.outputs.out }}
        uses: actions/upload-artifact@v4
        with:
          name: holdfast-reports
          path: ${{ steps.gate.outputs.out }}
          overwrite: true
