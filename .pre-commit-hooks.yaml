- id: holdfast-validate
  name: holdfast validate
  description: Check holdfast.yml and the numbers that its docs quote, running nothing. holdfast must be on PATH.
  entry: holdfast validate
  language: system
  files: (^|/)holdfast\.ya?ml$
