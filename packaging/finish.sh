#!/usr/bin/env bash
# Usage: packaging/finish.sh GENERATOR PREFIX BUILD_DIR [SYSROOT]
# Turns the installed tree in PREFIX into the contents of a package.
set -euo pipefail
packaging=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
generator=$1
portable=$3/holdfast-portable
cd "$2"

install -m 755 "$portable" bin/holdfast
"$packaging/notices.sh" "$portable.map" share/doc/holdfast/licences "${4:-}"
if [[ $generator == DEB ]]; then
  gzip -9n share/man/man1/holdfast.1
  mv share/doc/holdfast/LICENSE share/doc/holdfast/copyright
  mv share/zsh/site-functions share/zsh/vendor-completions
fi
chmod -R go+rX,go-w .
