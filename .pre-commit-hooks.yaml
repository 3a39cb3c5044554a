# For https://pre-commit.com. Both need `jackstay` on the PATH.
- id: jackstay-check
  name: jackstay check
  description: Broken callers, interface moves, weak tests, clones, stored types and covenants
  entry: jackstay check --tracked
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: jackstay-check-quick
  name: jackstay check --quick
  description: Only what the commit is shown to break
  entry: jackstay check --tracked --quick --allow uncompiled
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
