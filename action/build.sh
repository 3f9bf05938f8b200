#!/bin/bash
# Builds the action's own revision, with a Go that is no older than the project's.
set -euo pipefail
toolchain=$(go env GOVERSION)
unset GOOS GOARCH
# The cache is keyed on the program's bytes, so they must not depend on the run.
CGO_ENABLED=0 GOWORK=off GOFLAGS='-trimpath -buildvcs=false' GOTOOLCHAIN=${toolchain%%[ -]*}+auto \
	go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/retryvet/bin/" ./cmd/retryvet
