#!/bin/sh
# Stands in for the linker whose name it has. Where that links $HOLDFAST_RELINK, this links it again behind each
# padding object in its own folder.
here=${0%/*}
PATH=$HOLDFAST_LINKER_PATH
"${0##*/}" "$@" || exit
previous=
for word; do
  if [ "$previous" = -o ] && [ "$(realpath -- "$word")" = "$HOLDFAST_RELINK" ]; then
    for padding in "$here"/*.o; do
      "${0##*/}" "$padding" -u holdfast_padding "$@" -o "${padding%.o}" >/dev/null 2>&1 || break
    done
  fi
  previous=$word
done
