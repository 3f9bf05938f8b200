package requeue

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type Consumer struct {
	Bake    func([]byte) error
	Archive Archive
	queue   workqueue.TypedRateLimitingInterface[int]
}

func refuse(d amqp.Delivery, requeue bool) {
	if err := d.Reject(requeue); err != nil {
		log.Print(err)
	}
}

func (c *Consumer) Drain(in <-chan amqp.Delivery) {
	for d := range in {
		if d.RoutingKey == "ping" {
			continue
		}
		if err := c.Bake(d.Body); err != nil {
			refuse(d, true) // want "endless" "no-delay"
			continue
		}
		d.Ack(false)
	}
}

func (c *Consumer) DeadLetter(in <-chan amqp.Delivery) {
	for d := range in {
		if err := c.Bake(d.Body); err != nil {
			refuse(d, false)
		}
	}
}

func (c *Consumer) OnceMore(in <-chan amqp.Delivery) {
	for d := range in {
		if err := c.Bake(d.Body); err != nil {
			d.Nack(false, !d.Redelivered)
		}
	}
}

func (c *Consumer) ByHeader(d amqp.Delivery) {
	if err := c.Bake(d.Body); err != nil {
		count, _ := d.Headers["x-delivery-count"].(int64)
		time.Sleep(rand.N(time.Second))
		d.Nack(false, count < 5)
	}
}

func (c *Consumer) deferred(d amqp.Delivery) (err error) {
	defer func() {
		if err != nil {
			d.Nack(false, true) // want "endless" "no-delay"
		}
	}()
	return c.Bake(d.Body)
}

func (c *Consumer) JudgedOnce(in <-chan amqp.Delivery) {
	for d := range in {
		go c.deferred(d)
	}
}

func (c *Consumer) Twice(d amqp.Delivery) {
	if scanHard(c.Archive, len(d.Body)) != nil { // want "redelivery"
		d.Nack(false, !d.Redelivered)
	}
}

func (c *Consumer) AddAtOnce() bool {
	key, shutdown := c.queue.Get()
	if shutdown {
		return false
	}
	defer c.queue.Done(key)
	if c.Archive.Scan(key) != nil {
		c.queue.Add(key) // want "endless" "no-delay"
	}
	return true
}

func (c *Consumer) handleErr(err error, key int) {
	if err != nil && c.queue.NumRequeues(key) < 5 {
		c.queue.AddRateLimited(key)
		return
	}
	c.queue.Forget(key)
}

func (c *Consumer) Limited() {
	for {
		key, shutdown := c.queue.Get()
		if shutdown {
			return
		}
		c.handleErr(c.Archive.Scan(key), key)
	}
}

func (c *Consumer) RateLimited() {
	key, _ := c.queue.Get()
	if c.Archive.Scan(key) != nil {
		c.queue.AddRateLimited(key) // want "note: endless"
	}
}

func (c *Consumer) Enqueue(key int) {
	if c.Archive.Scan(key) != nil {
		c.queue.Add(key)
	}
}

func (c *Consumer) Reconcile(_ context.Context, req reconcile.Request) (reconcile.Result, error) {
	if err := c.Archive.Scan(0); err != nil {
		return reconcile.Result{}, err
	}
	if err := scanHard(c.Archive, 1); err != nil { // want "redelivery"
		return reconcile.Result{}, fmt.Errorf("%s: %w", req.Name, err)
	}
	if scanHard(c.Archive, 2) != nil { // want "redelivery"
		return reconcile.Result{RequeueAfter: time.Minute}, nil
	}
	if err := scanHard(c.Archive, 3); err != nil {
		return reconcile.Result{}, reconcile.TerminalError(err)
	}
	return reconcile.Result{RequeueAfter: time.Hour}, nil
}
