# "golangci-lint custom" reads this file and writes ./custom-gcl, a golangci-lint
# with retryvet inside. "retryvet build golangci-lint" needs neither this file nor git.
version: v2.15.0

plugins:
  - module: github.com/retryvet/retryvet
    import: github.com/retryvet/retryvet/analyzers/plugin
    # In your own project, replace "path" with a release: "version: vX.Y.Z".
    path: .
