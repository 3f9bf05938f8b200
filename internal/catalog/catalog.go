// Package catalog holds what retryvet knows about libraries, as data.
package catalog

// A Library describes one major version of a library.
type Library struct {
	Name  string   // as a message calls it
	Paths []string // import paths
}
