// Package types is a stub of the part of that library which the tests use.
package types

type Message struct{ ReceiptHandle *string }
