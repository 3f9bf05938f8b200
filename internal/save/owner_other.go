//go:build !unix

package save

import "io/fs"

// copyOwner does nothing where a file takes its rights from its folder.
func copyOwner(fs.FileInfo, string) error { return nil }
