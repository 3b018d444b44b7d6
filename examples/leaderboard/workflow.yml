# For a leaderboard's .github/workflows/, with harnesscard as a submodule in vendor/harnesscard.
name: Submissions
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      # The policy and the checker come from the base branch, which a submitter cannot change.
      - run: rm -rf trusted
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: trusted
          submodules: true
          persist-credentials: false
      - uses: ./trusted/vendor/harnesscard # zizmor: ignore[self-repository] must be the base's copy
        with:
          cards: submissions
          submissions: submissions/*
          policy: trusted/policy.yaml
