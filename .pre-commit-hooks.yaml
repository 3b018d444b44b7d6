- id: harnesscard
  name: harnesscard lint
  description: Check harness cards, and that they still agree with the files they are bound to.
  entry: harnesscard lint
  language: python
  # Any file can be a card's source, so the hook runs on every commit and finds the cards itself.
  always_run: true
  pass_filenames: false
