name: Newest agents

on:
  schedule:
    - cron: "17 5 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  latest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: node:20-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false # the job runs releases that nobody has looked at
      - uses: astral-sh/setup-uv@v7
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: uv run --no-project --managed-python --python 3.11 python tests/run agents --latest
