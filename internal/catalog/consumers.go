package catalog

import (
	"slices"
	"strings"
)

// A Consumer describes how a queue or workflow engine hands out work, and takes a failure back.
type Consumer struct {
	Name    string
	Paths   []string
	Version string

	// Take lists the methods that return the next item, where its type does not show that it is one.
	Take []string
	// Requeue lists the methods that send a message back, after the duration that they are given.
	// If the last argument of one is a boolean, it must be true.
	Requeue []string
	// Throttle lists those that send it back after a delay that the queue works out.
	Throttle []string
	// Ack lists the methods that a message comes back without, if nothing sends it back.
	Ack []string
	// Counts lists the fields and methods that can tell how often a message has come.
	Counts []string

	// Task names the type that a handler takes, if returning an error has it run again...
	Task string
	// ...and Register the methods that are given such a handler, if its parameters do not show it.
	Register []string
	// Inside lists the functions that only such a handler calls.
	Inside []string
	// Final lists the variables that mark an error as not to be redelivered.
	Final []string
	// Again lists the fields of a handler's result that have it run again without an error.
	Again []string

	// Prompt reports that a message comes back at once, and Tireless that it does so for ever.
	// Where they are false, that is up to settings outside the code.
	Prompt, Tireless bool
	// Limit names the field, option or key that counts deliveries, and Once is its value that allows only one.
	Limit string
	Once  int64
}

// Lists reports whether a symbol of a package, such as "Delivery.Nack", is in one of the consumer's lists.
func (c *Consumer) Lists(list []string, pkg, symbol string) bool {
	return slices.Contains(list, symbol) && slices.Contains(c.Paths, pkg)
}

// Settles reports whether a call of the function decides that a message comes back, or that it does not.
func (c *Consumer) Settles(pkg, symbol string) bool {
	return c.Lists(c.Requeue, pkg, symbol) || c.Lists(c.Throttle, pkg, symbol) || c.Lists(c.Ack, pkg, symbol)
}

// Delivers reports whether a type is that of the consumer's messages.
func (c *Consumer) Delivers(pkg, name string) bool {
	return c.Lists(MessageTypes, strings.TrimSuffix(pkg, "/types"), name)
}

// ConsumerNamed returns the consumer of that name, or nil.
func ConsumerNamed(name string) *Consumer {
	if i := slices.IndexFunc(Consumers, func(c *Consumer) bool { return c.Name == name }); i >= 0 {
		return Consumers[i]
	}
	return nil
}

// RunsLater reports whether a function calls its last argument in a goroutine, after the duration that it is given.
func RunsLater(pkg, symbol string) bool { return pkg == "time" && symbol == "AfterFunc" }

// Consumers lists the queues and workflow engines.
var Consumers = []*Consumer{
	{
		Name: "RabbitMQ", Version: "v1.14.0",
		Paths:   []string{"github.com/rabbitmq/amqp091-go", "github.com/streadway/amqp"},
		Requeue: []string{"Delivery.Nack", "Delivery.Reject", "Channel.Nack", "Channel.Reject"},
		Counts:  []string{"Redelivered"},
		Prompt:  true, Tireless: true,
		Limit: "x-delivery-limit", Once: 0,
	},
	{
		Name: "JetStream", Version: "v1.53.1",
		Paths:   []string{"github.com/nats-io/nats.go", "github.com/nats-io/nats.go/jetstream"},
		Requeue: []string{"Msg.Nak", "Msg.NakWithDelay"},
		Counts:  []string{"NumDelivered"},
		Prompt:  true,
		Limit:   "MaxDeliver", Once: 1,
	},
	{
		Name: "Pub/Sub", Version: "v2.4.0",
		Paths:   []string{"cloud.google.com/go/internal/pubsub"}, // where both major versions declare Message
		Requeue: []string{"Message.Nack", "Message.NackWithResult"},
		Counts:  []string{"DeliveryAttempt"},
	},
	{
		Name: "SQS", Version: "v1.55.2",
		Paths: []string{awsV2 + "service/sqs", "github.com/aws/aws-sdk-go/service/sqs", "github.com/aws/aws-sdk-go/service/sqs/sqsiface"},
		Ack:   []string{"Client.DeleteMessage", "SQS.DeleteMessage", "SQS.DeleteMessageWithContext", "SQSAPI.DeleteMessage", "SQSAPI.DeleteMessageWithContext"},
	},
	{
		Name: "asynq", Version: "v0.26.0",
		Paths: []string{"github.com/hibiken/asynq"},
		Task:  "Task",
		Final: []string{"SkipRetry", "RevokeTask"},
		Limit: "MaxRetry", Once: 0,
	},
	{
		Name: "Temporal", Version: "v1.48.0",
		Paths:    []string{"go.temporal.io/sdk/activity", "go.temporal.io/sdk/worker", "go.temporal.io/sdk/workflow", "go.temporal.io/sdk/temporal", "go.temporal.io/sdk/internal"},
		Register: []string{"ActivityRegistry.RegisterActivity", "ActivityRegistry.RegisterActivityWithOptions", "ExecuteActivity"},
		Inside:   []string{"RecordHeartbeat", "GetHeartbeatDetails", "HasHeartbeatDetails"},
		Limit:    "MaximumAttempts", Once: 1,
	},
	{
		Name: "workqueue", Version: "v0.37.2",
		Paths:    []string{"k8s.io/client-go/util/workqueue"},
		Take:     []string{"TypedInterface.Get", "Typed.Get", "Interface.Get", "Type.Get"},
		Requeue:  []string{"TypedInterface.Add", "Typed.Add", "Interface.Add", "Type.Add", "TypedDelayingInterface.AddAfter", "DelayingInterface.AddAfter"},
		Throttle: []string{"TypedRateLimitingInterface.AddRateLimited", "RateLimitingInterface.AddRateLimited"},
		Counts:   []string{"TypedRateLimitingInterface.NumRequeues", "RateLimitingInterface.NumRequeues"},
		Prompt:   true, Tireless: true,
	},
	{
		Name: "controller-runtime", Version: "v0.25.3",
		Paths: []string{"sigs.k8s.io/controller-runtime/pkg/reconcile"},
		Task:  "Request",
		Again: []string{"Requeue", "RequeueAfter"},
	},
}

// What brokers' clients send. Their own reconnects are no retry layer.
var (
	_ = register(&Library{
		Name:  "amqp",
		Paths: Consumers[0].Paths,
		Rows: rows(map[string]Row{
			"Dial DialTLS DialConfig Channel.Consume Channel.ConsumeWithContext":                                          dialSocket,
			"Channel.Publish Channel.PublishWithContext Channel.PublishWithDeferredConfirmWithContext Connection.Channel": {Role: Send, Protocol: Remote},
		}),
	})
	_ = register(&Library{
		Name:  "nats",
		Paths: Consumers[1].Paths,
		Rows: rows(map[string]Row{
			"Connect Options.Connect": dialSocket,
			"*.Publish *.PublishMsg *.Request *.RequestMsg *.RequestWithContext": {Role: Send, Protocol: Remote},
			"*.NextMsg *.NextMsgWithContext *.Fetch *.Next":                      {Role: Receive},
		}),
	})
)
