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
    container:
      image: debian:12
      # The tests make namespaces, and are skipped where they cannot.
      options: --privileged
      volumes:
        - /usr/share/miniconda:/usr/share/miniconda
    timeout-minutes: 90
    steps:
      # cargo-nextest and the JavaScript harnesses need a newer Cargo and Node.js than Debian 12's usual ones.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git cargo-web
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory '*'
      - name: Install what scripts/lib/ci-tools.sh installs the other tools with
        run: |
          /usr/share/miniconda/bin/conda create --yes --prefix /opt/conda-tools --override-channels \
            --channel conda-forge micromamba nodejs=20
          for name in micromamba node npm npx; do ln -s "/opt/conda-tools/bin/$name" /usr/local/bin; done
      - run: .ci/run
      - run: scripts/check-includes

  holdfast:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      # The action keeps ccache's folder only if it finds ccache.
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends ccache
      - id: gate
        uses: ./integrations/github-action
      - if: ${{ !cancelled() && steps.gate.outputs.out }}
        uses: actions/upload-artifact@v6
        with:
          name: holdfast-reports
          path: ${{ steps.gate.outputs.out }}
          overwrite: true
