module github.com/retryvet/retryvet

go 1.26.0

require golang.org/x/tools v0.51.0

require honnef.co/go/tools v0.8.2
