name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Test on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.x"] # the oldest that is supported, and the newest release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run

  image:
    name: Build the image
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: docker build --tag lemmata .
      - run: docker run --rm --volume "$PWD/docs/example:/paper:ro" lemmata review --dry-run

  workflows:
    name: Lint the workflows
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install as the Action does, and write the workflow that users get
        run: |
          bash .github/install.sh python3 "$RUNNER_TEMP/lemmata"
          cp -r docs/example "$RUNNER_TEMP/paper"
          "$RUNNER_TEMP/lemmata/bin/lemmata" init --yes "$RUNNER_TEMP/paper"
      - name: Lint
        run: |
          workflows=(.github/workflows/*.yml "$RUNNER_TEMP/paper/.github/workflows/lemmata.yml")
          go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 "${workflows[@]}"
          pipx run zizmor==1.34.0 --offline action.yml "${workflows[@]}"
