# One check of each kind, over gzip and openssl. Run it with: holdfast check
version: 1
defaults:
  setup: seq 1 200000 > numbers.txt
  timeout: 1m
checks:
  compression:
    kind: bench
    run: gzip -n -c numbers.txt | wc -c
    hold:
      bytes: { match: '(\d+)', max: 450000 }
      process.cpu: { max: 2 s }
  round-trip:
    kind: flake
    run: gzip -c numbers.txt | gzip -d | cmp - numbers.txt
    runs: 20
  digest:
    kind: record
    run: [openssl, dgst, -sha256, -r, numbers.txt]
