# The runtime's and the station's tests on each system. `.ci/run` has the whole suite, for Linux.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  runtime-and-station:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install, without the training libraries
        run: python -m pip install -c constraints.txt -e ".[test]"
      - name: Install a browser
        run: python -m playwright install --with-deps chromium
      - name: Test
        run: >-
          python -m pytest -n auto --dist=worksteal
          tests/runtime tests/tables tests/survey tests/devices tests/formats
