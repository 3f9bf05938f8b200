package s3

import (
	"context"
	"io"
)

type (
	Options         struct{ RetryMaxAttempts int }
	Client          struct{}
	PutObjectInput  struct{ Body io.Reader }
	PutObjectOutput struct{}
)

func New(Options) *Client { return nil }

func (*Client) PutObject(context.Context, *PutObjectInput) (*PutObjectOutput, error) { return nil, nil }
