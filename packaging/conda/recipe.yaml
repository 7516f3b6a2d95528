# A recipe for rattler-build that repacks an unpacked tarball. packaging/pack.sh sets the variables.
package:
  name: holdfast
  version: ${{ env.get("HOLDFAST_VERSION") }}

source:
  path: ${{ env.get("HOLDFAST_TREE") }}
  use_gitignore: false

build:
  # A release's files share one folder, so the name must tell the architectures apart.
  string: ${{ target_platform | replace("-", "_") }}
  script: cp -R bin include lib share "$PREFIX"
  dynamic_linking:
    binary_relocation: false

tests:
  - script: holdfast canary

about:
  summary: ${{ env.get("HOLDFAST_SUMMARY") }}
  license: ${{ env.get("HOLDFAST_LICENCE") }}
  license_file:
    - share/doc/holdfast/LICENSE
    - share/doc/holdfast/licences/
