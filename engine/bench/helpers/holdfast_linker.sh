#!/bin/sh
# Stands in for the linker whose name it has. Where that links $HOLDFAST_RELINK, this first links it behind each
# object in $HOLDFAST_PADDINGS. The plain link comes last, so that any map or other by-product is its own.
PATH=$HOLDFAST_LINKER_PATH
previous=
for word; do
  if [ "$previous" = -o ] && [ "$(realpath -- "$word")" = "$HOLDFAST_RELINK" ]; then
    for padding in "$HOLDFAST_PADDINGS"/*.o; do
      "${0##*/}" "$padding" -u holdfast_padding "$@" -o "${padding%.o}" >/dev/null 2>&1 || break
    done
  fi
  previous=$word
done
exec "${0##*/}" "$@"
