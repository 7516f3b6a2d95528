# A new release of a harness or a runner must break us here before it does for a user.
name: newest

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tools:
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
            --channel conda-forge micromamba nodejs
          for name in micromamba node npm npx; do ln -s "/opt/conda-tools/bin/$name" /usr/local/bin; done
      - run: scripts/test-newest-tools
