//go:build cases

package conformance

// Only the cases under testdata import these; go mod tidy must keep them.
import (
	_ "cloud.google.com/go/pubsub/v2"
	_ "github.com/afex/hystrix-go/hystrix"
	_ "github.com/aws/aws-sdk-go-v2/config"
	_ "github.com/coder/websocket"
	_ "github.com/google/uuid"
	_ "github.com/gorilla/websocket"
	_ "github.com/hibiken/asynq"
	_ "github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/jmoiron/sqlx"
	_ "github.com/jpillora/backoff"
	_ "github.com/nats-io/nats.go/jetstream"
	_ "github.com/pkg/errors"
	_ "github.com/rabbitmq/amqp091-go"
	_ "github.com/sony/gobreaker"
	_ "go.temporal.io/sdk/worker"
	_ "golang.org/x/time/rate"
	_ "k8s.io/client-go/kubernetes/typed/core/v1"
)
