// Package asynq is a stub of the part of that library which the examples use.
package asynq

type Task struct{}

func (*Task) Payload() []byte { return nil }
