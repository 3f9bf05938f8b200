package programs

import (
	"context"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/retryvet/retryvet/conformance/outage/testdata/programs/shop"
)

func consume(ctx context.Context, deliveries <-chan amqp.Delivery) {
	for range deliveries {
		_ = shop.Thrice(ctx)
	}
}
