// Package gobreaker is a stub of the library.
package gobreaker

type Settings struct{ Name string }

type CircuitBreaker struct{}

func NewCircuitBreaker(Settings) *CircuitBreaker { return new(CircuitBreaker) }

func (*CircuitBreaker) Execute(call func() (interface{}, error)) (interface{}, error) { return call() }
