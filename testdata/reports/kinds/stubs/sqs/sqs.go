// Package sqs is a stub of the part of that library which the tests use.
package sqs

import "context"

type Client struct{}

type DeleteMessageInput struct{ ReceiptHandle *string }

func (*Client) DeleteMessage(context.Context, *DeleteMessageInput) (*struct{}, error) {
	return nil, nil
}
