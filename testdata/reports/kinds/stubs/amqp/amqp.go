// Package amqp091 is a stub of the part of that library which the tests use.
package amqp091

type Table map[string]any

type Delivery struct {
	Headers     Table
	Redelivered bool
	RoutingKey  string
	Body        []byte
}

func (Delivery) Ack(multiple bool) error           { return nil }
func (Delivery) Nack(multiple, requeue bool) error { return nil }
func (Delivery) Reject(requeue bool) error         { return nil }
