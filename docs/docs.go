// Package docs carries the pages of the manual that retryvet itself shows.
package docs

import "embed"

// Checks holds checks/NAME.md for each analyzer.
//
//go:embed checks/*.md
var Checks embed.FS
