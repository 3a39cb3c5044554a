# For https://pre-commit.com. Both need `jackstay` on the PATH.
- id: jackstay-check
  name: jackstay check
  description: Broken callers, interface moves, weak tests, clones, stored types and covenants
  entry: jackstay check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: jackstay-check-quick
  name: jackstay check --quick
  description: Only what the commit is shown to break
  entry: jackstay check --quick --allow uncompiled
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
