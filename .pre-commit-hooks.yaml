- id: retryvet
  name: retryvet
  description: Find retry and timeout faults in Go code.
  language: golang
  entry: retryvet
  # A change in one file can cause a report in another, so every package is checked.
  pass_filenames: false
  files: '(\.go|(^|/)go\.(mod|work)|(^|/)\.retryvet[^/]*)$'
