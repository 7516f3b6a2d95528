name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    # The tarball needs a libc at least as new as the one it was built with.
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: scripts/package
      - name: The tag names the version
        run: test "$(build/holdfast --version)" = "holdfast ${GITHUB_REF_NAME#v}"
      - run: scripts/test
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - name: The tarball runs on a system that did not build it
        run: |
          sha256sum --check SHA256SUMS
          tar -xf holdfast-*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          "$RUNNER_TEMP/bin/holdfast" canary
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes holdfast* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
