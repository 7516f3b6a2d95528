#!/bin/sh
# Written by holdfast: runs one of Cargo's test programs in the order of HOLDFAST_SEED. libtest's flag for that is
# unstable, and the variable that allows it would make Cargo rebuild if Cargo saw it.
if grep -q -e --shuffle-seed "$1"; then
  RUSTC_BOOTSTRAP=1 exec "$@" -Zunstable-options --shuffle-seed="$HOLDFAST_SEED"
fi
exec "$@"
