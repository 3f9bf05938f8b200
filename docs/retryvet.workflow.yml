# Copy this file to .github/workflows/retryvet.yml.
name: retryvet

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write # to upload SARIF
  pull-requests: write # to comment

jobs:
  retryvet:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      # Name a tag or a commit in place of main, so that a new check never fails an unrelated change.
      - uses: retryvet/retryvet@main
        with:
          comment: true
