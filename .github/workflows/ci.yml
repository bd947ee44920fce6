name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  run:
    name: ${{ matrix.part }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        part: [tests, bundle]
    # Debian, since the browser and desktop tests install its packages. Ubuntu's Chromium is a snap.
    container:
      image: ${{ matrix.os == 'ubuntu-latest' && 'node:20-bookworm' || '' }}
      options: --init --shm-size=1g
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # a test upgrades from the released commit
      - uses: astral-sh/setup-uv@v7
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run
        env:
          PART: ${{ matrix.part == 'bundle' && 'bundle' || '--durations=15' }}
        run: uv run --no-project --managed-python --python 3.11 python tests/run "$PART"
      - if: matrix.part == 'bundle'
        uses: actions/upload-artifact@v4
        with:
          name: handrail-${{ runner.os }}-${{ runner.arch }}
          path: dist/handrail-*
          if-no-files-found: error
          compression-level: 0

  # tests/run resolves every system and Python. These are installed for real.
  install:
    name: install on ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
        python: ["3.13", "3.14", "3.15"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: With pip and the pins
        run: python packaging/start classify "Fix the typo"
      - uses: astral-sh/setup-uv@v7
      - name: With uv and the newest versions
        env:
          UV_PYTHON: ${{ matrix.python }}
          UV_TOOL_BIN_DIR: ${{ runner.temp }}/bin
        run: |
          uv tool install .
          "$UV_TOOL_BIN_DIR/handrail" check "git status"
