version: 1
checks:
  report:
    kind: record
    secrets: [KEY]
    files: [total.txt]
    run: |
      false
      cat input.txt
      echo "signed with $KEY" >&2
