package catalog

// A Consumer describes how a queue or workflow engine hands out work, and takes a failure back.
type Consumer struct {
	Name    string
	Paths   []string
	Version string

	// Requeue lists the methods that send a message back. If the last argument
	// of one is a boolean, it must be true.
	Requeue []string
	// Task names the type that a handler takes, if returning an error has it run again...
	Task string
	// ...and Register the methods that are given such a handler, if its parameters do not show it.
	Register []string
	// Inside lists the functions that only such a handler calls.
	Inside []string
	// Final lists the variables and functions that mark an error as not to be redelivered.
	Final []string
	// Ack lists the methods that a message comes back without, if nothing sends it back.
	Ack []string
	// Limit names the field or option that counts deliveries, and Once is its value that allows only one.
	Limit string
	Once  int64
}

// Consumers lists the queues and workflow engines.
var Consumers = []*Consumer{
	{
		Name: "RabbitMQ", Version: "v1.14.0",
		Paths:   []string{"github.com/rabbitmq/amqp091-go", "github.com/streadway/amqp"},
		Requeue: []string{"Delivery.Nack", "Delivery.Reject", "Channel.Nack", "Channel.Reject"},
	},
	{
		Name: "JetStream", Version: "v1.53.1",
		Paths:   []string{"github.com/nats-io/nats.go", "github.com/nats-io/nats.go/jetstream"},
		Requeue: []string{"Msg.Nak", "Msg.NakWithDelay"},
		Limit:   "MaxDeliver", Once: 1,
	},
	{
		Name: "Pub/Sub", Version: "v2.4.0",
		Paths:   []string{"cloud.google.com/go/internal/pubsub"}, // where both major versions declare Message
		Requeue: []string{"Message.Nack", "Message.NackWithResult"},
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
		Final:    []string{"NewNonRetryableApplicationError", "ApplicationErrorOptions"},
		Limit:    "MaximumAttempts", Once: 1,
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
