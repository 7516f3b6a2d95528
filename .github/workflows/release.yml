name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    container:
      # The portable program is linked from this release's static libraries.
      image: debian:12
      # The tests make namespaces and enter root file systems.
      options: --privileged
      volumes:
        - /usr/share/miniconda:/usr/share/miniconda
    timeout-minutes: 150
    steps:
      - run: apt-get update && apt-get upgrade --yes && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory '*'
      - name: Install the tools that build and install the conda packages, with the runner's conda
        run: |
          /usr/share/miniconda/bin/conda create --yes --prefix /opt/conda-tools --override-channels \
            --channel conda-forge rattler-build=0.63.0 micromamba uv
          ln -s -t /usr/local/bin /opt/conda-tools/bin/rattler-build /opt/conda-tools/bin/micromamba /opt/conda-tools/bin/uv
      - run: scripts/package --release
      - name: The tag names the version
        run: test "$(build/holdfast-portable --version)" = "holdfast ${GITHUB_REF_NAME#v}"
      - run: scripts/test
      - run: scripts/test-release
      - uses: actions/upload-artifact@v6
        with:
          name: packages
          path: build/packages
          if-no-files-found: error

  try:
    needs: package
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: packages
      - name: The tarball runs on a real machine that did not build it
        run: |
          tar -xf holdfast-*-linux-"$(uname -m)".tar.gz -C "$RUNNER_TEMP" --strip-components=1
          "$RUNNER_TEMP/bin/holdfast" canary

  publish:
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: packages
      - run: sha256sum --check --strict SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes holdfast* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
