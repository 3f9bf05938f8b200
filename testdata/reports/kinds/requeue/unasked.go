package requeue

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/cenkalti/backoff/v4"
	"github.com/hibiken/asynq"
	"go.temporal.io/sdk/worker"
)

func NotDeleted(ctx context.Context, do func() error, client *sqs.Client, messages []types.Message) {
	for _, m := range messages {
		if err := backoff.Retry(do, backoff.NewExponentialBackOff()); err != nil { // want "redelivery"
			continue
		}
		client.DeleteMessage(ctx, &sqs.DeleteMessageInput{ReceiptHandle: m.ReceiptHandle})
	}
}

func Deleted(ctx context.Context, do func() error, client *sqs.Client, messages []types.Message) {
	for _, m := range messages {
		if err := backoff.Retry(do, backoff.NewExponentialBackOff()); err != nil {
			log.Print(err)
		}
		client.DeleteMessage(ctx, &sqs.DeleteMessageInput{ReceiptHandle: m.ReceiptHandle})
	}
}

func Returned(do func() error) func(context.Context, *asynq.Task) error {
	return func(context.Context, *asynq.Task) error {
		return backoff.Retry(do, backoff.NewExponentialBackOff()) // want "redelivery"
	}
}

func (c *Consumer) Final(context.Context, *asynq.Task) error {
	if err := scanHard(c.Archive, 0); err != nil {
		return fmt.Errorf("%v: %w", err, asynq.SkipRetry)
	}
	return nil
}

func (c *Consumer) OneAttempt(context.Context, *asynq.Task) error { return c.Archive.Scan(0) }

type Activities struct{ Archive Archive }

func (a *Activities) Scan(context.Context) error {
	return scanHard(a.Archive, 0) // want "redelivery"
}

func Register(w worker.ActivityRegistry, a *Activities) { w.RegisterActivity(a) }
