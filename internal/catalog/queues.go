package catalog

import (
	"slices"
	"strings"
)

// A Topic is where a message is sent, or what a consumer takes messages from.
type Topic struct {
	Exchange string // "" unless the broker routes by one
	Name     string // of a queue, topic or subject, or a routing key
}

func (t Topic) String() string { return strings.Trim(t.Exchange+"/"+t.Name, "/") }

// Reaches reports whether a message for t comes to a consumer of sub, whose name may have wildcards.
func (t Topic) Reaches(sub Topic) bool {
	if t.Exchange != sub.Exchange {
		return false
	}
	words, wanted := strings.Split(t.Name, "."), strings.Split(sub.Name, ".")
	for i, want := range wanted {
		switch {
		case want == "#" || want == ">":
			return true
		case i == len(words), want != "*" && want != words[i]:
			return sub.Exchange != "" && sub.Name == "" // a binding to a fanout exchange has no key
		}
	}
	return len(words) == len(wanted) || sub.Exchange != "" && sub.Name == ""
}

// A QueueUse is what a function of a broker's client does with a topic.
type QueueUse uint8

// The uses.
const (
	Declares   QueueUse = iota + 1 // returns something that stands for it
	Publishes                      //
	Subscribes                     // returns its messages, or passes them to a function
	Binds                          // takes a queue, a key and an exchange
)

// A QueueCall is a function that names a topic.
type QueueCall struct {
	Use QueueUse
	// Field names the field, of an argument or of the receiver, that holds the topic.
	// If it is empty, the first string does, or else an argument that a call with Declares returned.
	Field string
	// Exchange reports that the string before the topic's is its exchange.
	Exchange bool
}

// queueCalls lists them by the packages of a client, with spaces between names.
var queueCalls = map[string]map[string]QueueCall{
	"github.com/rabbitmq/amqp091-go github.com/streadway/amqp": {
		"Channel.QueueDeclare Channel.QueueDeclarePassive": {Use: Declares},
		"Channel.Consume Channel.ConsumeWithContext":       {Use: Subscribes},
		"Channel.QueueBind":                                {Use: Binds},

		"Channel.Publish Channel.PublishWithContext Channel.PublishWithDeferredConfirmWithContext": {Use: Publishes, Exchange: true},
	},
	"github.com/nats-io/nats.go github.com/nats-io/nats.go/jetstream": {
		"*.Publish *.Request *.RequestWithContext":                                     {Use: Publishes},
		"*.PublishMsg *.RequestMsg":                                                    {Use: Publishes, Field: "Subject"},
		"*.Subscribe *.QueueSubscribe *.ChanSubscribe *.SubscribeSync *.PullSubscribe": {Use: Subscribes},
		"*.CreateConsumer *.CreateOrUpdateConsumer":                                    {Use: Declares, Field: "FilterSubject"},
		"Consumer.Consume Consumer.Messages Consumer.Fetch":                            {Use: Subscribes},
	},
	"github.com/segmentio/kafka-go": {
		"NewReader NewWriter":                    {Use: Declares, Field: "Topic"},
		"Writer.WriteMessages":                   {Use: Publishes, Field: "Topic"},
		"Reader.ReadMessage Reader.FetchMessage": {Use: Subscribes},
	},
	"github.com/IBM/sarama github.com/Shopify/sarama": {
		"SyncProducer.SendMessage":                        {Use: Publishes, Field: "Topic"},
		"Consumer.ConsumePartition ConsumerGroup.Consume": {Use: Subscribes},
	},
	awsV2 + "service/sqs github.com/aws/aws-sdk-go/service/sqs": {
		"*.SendMessage *.SendMessageWithContext *.SendMessageBatch": {Use: Publishes, Field: "QueueUrl"},
		"*.ReceiveMessage *.ReceiveMessageWithContext":              {Use: Subscribes, Field: "QueueUrl"},
	},
	"cloud.google.com/go/pubsub cloud.google.com/go/pubsub/v2": {
		"Client.Topic Client.Publisher Client.Subscription Client.Subscriber": {Use: Declares},
		"Topic.Publish Publisher.Publish":                                     {Use: Publishes},
		"Subscription.Receive Subscriber.Receive":                             {Use: Subscribes},
	},
	"github.com/hibiken/asynq": {
		"NewTask":                              {Use: Declares},
		"Client.Enqueue Client.EnqueueContext": {Use: Publishes},
		"ServeMux.HandleFunc ServeMux.Handle":  {Use: Subscribes},
	},
}

var queueCallsByName = func() map[[2]string]QueueCall {
	byName := make(map[[2]string]QueueCall)
	for pkgs, calls := range queueCalls {
		for pkg := range strings.FieldsSeq(pkgs) {
			for symbols, call := range calls {
				for symbol := range strings.FieldsSeq(symbols) {
					byName[[2]string{pkg, symbol}] = call
				}
			}
		}
	}
	return byName
}()

// QueueCallOf describes a function. The Use is zero if it names no topic.
func QueueCallOf(pkg, symbol string) QueueCall {
	if call, ok := queueCallsByName[[2]string{pkg, symbol}]; ok {
		return call
	}
	_, method, _ := strings.Cut(symbol, ".")
	return queueCallsByName[[2]string{pkg, "*." + method}]
}

// RouteMethod reports whether a router's method of that name registers a handler, and for
// which HTTP method if the name says. Routers name them alike: net/http, chi, gin, echo, gorilla, fiber.
func RouteMethod(name string) (method string, registers bool) {
	if upper := strings.ToUpper(name); slices.Contains(httpMethods, upper) {
		return upper, true
	}
	return "", slices.Contains([]string{"Handle", "HandleFunc", "Handler", "HandlerFunc", "Method", "MethodFunc", "Any", "All", "Add"}, name)
}

var httpMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
