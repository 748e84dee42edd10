name: Lemmata

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited]
  push:
    branches: [%branch%]
  # Lemmata obeys only people with write access, and reads a pull request without running any of it.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  pull_request_review_comment:
    types: [created]
  merge_group:
  workflow_dispatch:

permissions: {}

jobs:
  # Require the commit status "lemmata", not this job.
  review:
    name: Review the paper
    if: >-
      (github.event.action != 'edited' || github.event.changes.base) &&
      (!github.event.comment || (
        (github.event.issue.pull_request || github.event.pull_request) &&
        github.event.comment.user.type != 'Bot' &&
        contains(github.event.comment.body, '/lemmata') &&
        !startsWith(github.event.comment.body, '<!-- lemmata:')))
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # On the job, so that a comment which is skipped above never displaces a review.
    concurrency:
      group: lemmata-${{ github.event.pull_request.number || github.event.issue.number || github.ref }}
      cancel-in-progress: false
    permissions:
      contents: write # the branch lemmata/records
      pull-requests: write # comments
      statuses: write # the commit status
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: %action%
%keys%
