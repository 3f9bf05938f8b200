# Copy this file to .golangci.yml, or merge it into yours. It needs a
# golangci-lint with retryvet inside: run "retryvet build golangci-lint".
# https://github.com/retryvet/retryvet/blob/main/docs/hosts.md
version: "2"

linters:
  enable:
    - retryvet
  settings:
    custom:
      retryvet:
        type: module
        description: Finds retry and timeout faults, and fixes them.
        original-url: github.com/retryvet/retryvet
        # These are the keys of .retryvet.yml, and are laid over that file if
        # there is one. Prefer the file: gopls and go vet read it too.
        settings:
          version: 1

          # Which checks run. A name is an analyzer, or analyzer/category.
          # strict: false
          # enable: [retryafter]
          # disable: [missingbackoff/no-jitter]

          # Notes are left out, unless these ask for them or raise their level.
          # notes: false
          # levels: {missingbackoff/no-jitter: warning}

          # Where they report. Paths are relative to the module's root.
          # exclude: [internal/legacy, "**/*_mock.go"]
          # include-tests: false

          # What your services understand, beyond the usual.
          # idempotency-headers: [X-Dedupe-Token]
          # retryable-statuses: [409]

          # What --fix writes: only "safe" fixes or "all", what they call, and their figures.
          # fixes: safe
          # retry-helper: example.com/shop/retry.Do
          # retry-owner: example.com/shop/retry
          # max-attempts: 4
          # base-delay: 250ms
          # max-delay: 8s
          # attempt-timeout: 10s
          # total-budget: 30s
          # startup-budget: 5m
          # max-fan-out: 8
          # max-in-flight: 256

# By default golangci-lint shows one issue for each line, 3 with the same text
# and 50 for each linter. One loop can have several faults, so lift all three.
issues:
  uniq-by-line: false
  max-same-issues: 0
  max-issues-per-linter: 0
