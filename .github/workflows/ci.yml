name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: node:20-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: bash .ci/run

  # The oracles need Debian's tools, so these run what a user does first.
  systems:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm start
      - run: npx vitest run --project unit test/systems.test.ts
