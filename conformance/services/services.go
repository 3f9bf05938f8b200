// Package services holds a program for each setting of the clients of stores and brokers.
// Each has fake credentials, and a transport or dialer that opens no socket.
package services

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/IBM/sarama"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry"
	vault "github.com/hashicorp/vault/api"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/valyala/fasthttp"
)

const address = "127.0.0.1:1"

// A Dialer connects to the fake server.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Dial is the form that sarama takes.
func (d Dialer) Dial(network, address string) (net.Conn, error) {
	return d(context.Background(), network, address)
}

// Stores has a method for each way to set up a client that speaks HTTP.
type Stores struct{}

func readSecret(server http.RoundTripper, config *vault.Config) {
	config.Address, config.HttpClient = "http://"+address, &http.Client{Transport: server}
	client, err := vault.NewClient(config)
	if err != nil {
		panic(err)
	}
	client.SetToken("fake")
	client.Logical().Read("secret/name")
}

func (Stores) VaultDefault(server http.RoundTripper) { readSecret(server, vault.DefaultConfig()) }
func (Stores) VaultLiteral(server http.RoundTripper) { readSecret(server, &vault.Config{}) }
func (Stores) VaultCount(server http.RoundTripper)   { readSecret(server, &vault.Config{MaxRetries: 4}) }

func removeObject(server http.RoundTripper, count int) {
	client, err := minio.New("store.test", &minio.Options{
		Creds: credentials.NewStaticV4("fake", "fake", ""), Region: "test", Transport: server, MaxRetries: count,
	})
	if err != nil {
		panic(err)
	}
	client.RemoveObject(context.Background(), "bucket", "object", minio.RemoveObjectOptions{})
}

func (Stores) MinioZero(server http.RoundTripper)  { removeObject(server, 0) }
func (Stores) MinioOne(server http.RoundTripper)   { removeObject(server, 1) }
func (Stores) MinioThree(server http.RoundTripper) { removeObject(server, 3) }

// Fast has a method for each way to send with fasthttp.
type Fast struct{}

func send(dial Dialer, method string, count int) {
	client := &fasthttp.Client{MaxIdemponentCallAttempts: count, Dial: func(address string) (net.Conn, error) { return dial.Dial("tcp", address) }}
	req := fasthttp.AcquireRequest()
	req.SetRequestURI("http://" + address)
	req.Header.SetMethod(method)
	client.Do(req, fasthttp.AcquireResponse())
}

func (Fast) Default(dial Dialer) { send(dial, http.MethodGet, 0) }
func (Fast) One(dial Dialer)     { send(dial, http.MethodGet, 1) }
func (Fast) Put(dial Dialer)     { send(dial, http.MethodPut, 3) }
func (Fast) Post(dial Dialer)    { send(dial, http.MethodPost, 3) }

// Producers has a method for each way to set up a Kafka producer.
type Producers struct{}

func produceWithSarama(dial Dialer, config *sarama.Config) {
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer, config.Producer.Return.Successes = true, dial, true
	producer, err := sarama.NewSyncProducer([]string{address}, config)
	if err != nil {
		panic(err)
	}
	defer producer.Close()
	producer.SendMessage(&sarama.ProducerMessage{Topic: "orders"})
}

func (Producers) SaramaDefault(dial Dialer) { produceWithSarama(dial, sarama.NewConfig()) }

func (Producers) SaramaZero(dial Dialer) {
	config := sarama.NewConfig()
	config.Producer.Retry.Max = 0
	produceWithSarama(dial, config)
}

func (Producers) SaramaOtherCount(dial Dialer) {
	config := sarama.NewConfig()
	config.Producer.Retry.Max, config.Metadata.Retry.Max = 5, 1
	produceWithSarama(dial, config)
}

func produceWithKafkaGo(dial Dialer, count int) {
	transport := &kafka.Transport{Dial: dial}
	defer transport.CloseIdleConnections()
	writer := &kafka.Writer{Addr: kafka.TCP(address), Topic: "orders", RequiredAcks: kafka.RequireAll, Transport: transport, MaxAttempts: count}
	defer writer.Close()
	writer.WriteMessages(context.Background(), kafka.Message{})
}

func (Producers) KafkaGoZero(dial Dialer) { produceWithKafkaGo(dial, 0) }
func (Producers) KafkaGoOne(dial Dialer)  { produceWithKafkaGo(dial, 1) }

func produceWithFranz(dial Dialer, options ...kgo.Opt) {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(address), kgo.Dialer(dial))...)
	if err != nil {
		panic(err)
	}
	defer client.Close()
	client.ProduceSync(context.Background(), &kgo.Record{Topic: "orders"})
}

func (Producers) FranzDefault(dial Dialer) { produceWithFranz(dial) }
func (Producers) FranzCount(dial Dialer)   { produceWithFranz(dial, kgo.RecordRetries(3)) }

// Helpers has a method for each way to call Terraform's helper.
type Helpers struct{}

func (Helpers) TerraformRetryable(op func() error) error {
	return retry.RetryContext(context.Background(), time.Minute, func() *retry.RetryError {
		if err := op(); err != nil {
			return retry.RetryableError(err)
		}
		return nil
	})
}

func (Helpers) TerraformNonRetryable(op func() error) error {
	return retry.RetryContext(context.Background(), time.Minute, func() *retry.RetryError {
		if err := op(); err != nil {
			return retry.NonRetryableError(err)
		}
		return nil
	})
}
