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
