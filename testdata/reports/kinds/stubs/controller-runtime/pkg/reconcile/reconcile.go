// Package reconcile is a stub of the part of that library which the tests use.
package reconcile

import "time"

type Request struct{ Name string }

type Result struct{ RequeueAfter time.Duration }

var TerminalError func(error) error
