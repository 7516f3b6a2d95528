#!/usr/bin/env bash
# Usage: packaging/licence-expression.sh
# Prints the licence of the portable program as one SPDX expression, for the packages' metadata.
set -euo pipefail
export LC_ALL=C
{ echo MIT && sed -E '/^#/d; s/^[^ ]+ +//; s/ AND /\n/g' "$(dirname "${BASH_SOURCE[0]}")/licences.txt"; } |
  sort -u | paste -sd , | sed 's/,/ AND /g'
