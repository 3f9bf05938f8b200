// Package asynq is a stub of the part of that library which the tests use.
package asynq

import "errors"

type Task struct{}

var SkipRetry = errors.New("skip retry")
