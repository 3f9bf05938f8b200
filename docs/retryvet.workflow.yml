# Copy this file to .github/workflows/retryvet.yml.
name: retryvet

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  retryvet:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - uses: actions/cache@v4
        with:
          path: ~/.cache/retryvet
          key: retryvet-${{ github.sha }}
          restore-keys: retryvet-
      # Name a version in place of latest, so that a new check never fails an unrelated change.
      - run: go install github.com/retryvet/retryvet/cmd/retryvet@latest
      # Leave out -baseline once the file is empty.
      - run: retryvet -baseline .retryvet-baseline -format github ./...
