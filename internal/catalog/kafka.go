package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// Kafka's clients repeat a write after a broken connection or an error that the protocol calls
// retriable. They also need those repeats to follow a partition to its new leader.

// Sarama is the synchronous producer of IBM/sarama.
var Sarama = register(&Library{
	Name:       "sarama",
	Paths:      []string{"github.com/IBM/sarama", "github.com/Shopify/sarama"},
	Version:    "v1.62.0",
	Protocol:   Remote,
	OwnTimeout: true,
	Rows: rows(map[string]Row{
		"NewConfig":                 {Role: Make},
		"NewSyncProducer NewClient": {Role: Make, Protocol: Connect, Args: []ConfigKey{Ignored, Inherit}, Set: Values{Dialer: 1}},
		"NewSyncProducerFromClient": option(Inherit),

		"SyncProducer.SendMessage SyncProducer.SendMessages": {Role: Send, Args: []ConfigKey{}},
		"*.SendMessageContext *.SendMessagesContext":         {Role: Send, Args: []ConfigKey{Context}},

		"NewConsumer NewConsumerGroup NewAsyncProducer NewClusterAdmin ConsumerGroup.Consume Consumer.ConsumePartition": withoutRetries(dialSocket),
	}),
	Fields: map[string]ConfigKey{"Config.Producer.Retry.Max": Retries, "Config.Version": unrelated},
	Retry:  &Retry{Defaults: Values{Retries: 3, Base: 100 * millisecond, Stock: 1}, Repeats: outcome.Transport, Reroutes: true},
})

// KafkaGo is the writer of segmentio/kafka-go.
var KafkaGo = register(&Library{
	Name:       "kafka-go",
	Paths:      []string{"github.com/segmentio/kafka-go"},
	Version:    "v0.4.51",
	Protocol:   Remote,
	OwnTimeout: true,
	Rows: rows(map[string]Row{
		"Writer WriterConfig":  {Role: Make},
		"NewWriter":            option(Inherit),
		"Writer.WriteMessages": {Role: Send, Args: []ConfigKey{Context}},

		"Reader.CommitMessages Client.* Conn.WriteMessages":                withoutRetries(Row{Role: Send}),
		"Dial DialContext DialLeader Dialer.DialContext Dialer.DialLeader": withoutRetries(dialSocket),
		"Reader.ReadMessage Reader.FetchMessage Conn.ReadMessage":          {Role: Receive},
	}),
	Fields: map[string]ConfigKey{
		"Writer.MaxAttempts": Attempts, "Writer.Balancer": unrelated, "Writer.Transport": unrelated, "Writer.Logger": unrelated, "Writer.ErrorLogger": unrelated,
		"WriterConfig.MaxAttempts": Attempts, "WriterConfig.Balancer": unrelated, "WriterConfig.Dialer": unrelated,
	},
	Retry: &Retry{
		Defaults: Values{Attempts: 10, Base: 100 * millisecond, Factor: 2, Ceiling: second, Stock: 1},
		Zero:     TheDefault, Negative: TheDefault,
		Repeats: outcome.Transport, Reroutes: true,
	},
})

// FranzGo is the producer of twmb/franz-go, which has no limit of its own.
var FranzGo = register(&Library{
	Name:       "franz-go",
	Paths:      []string{"github.com/twmb/franz-go/pkg/kgo"},
	Version:    "v1.22.3",
	Protocol:   Remote,
	OwnTimeout: true,
	Origins:    "NewClient",
	Writes:     "RecordRetries RecordDeliveryTimeout",
	Rows: rows(map[string]Row{
		"NewClient":             option(Inherit),
		"RecordRetries":         option(Retries),
		"RecordDeliveryTimeout": option(Budget),
		"*":                     option(Ignored),
		"Client.ProduceSync":    {Role: Send, Args: []ConfigKey{Context}},

		"Client.Ping Client.Request Client.CommitRecords Client.CommitUncommittedOffsets": withoutRetries(Row{Role: Send}),
		"Client.PollFetches Client.PollRecords":                                           {Role: Receive},
	}),
	Retry: &Retry{
		Defaults: Values{Base: 250 * millisecond, Factor: 2, Ceiling: 5 * second, Jitter: 0.2, Stock: 1},
		Unset:    Unlimited,
		Repeats:  outcome.Transport, Reroutes: true,
	},
})
