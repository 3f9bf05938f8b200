package bodies

import (
	"bytes"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

func SDKRewinds(ctx context.Context, data []byte) error {
	_, err := s3.New(s3.Options{}).PutObject(ctx, &s3.PutObjectInput{Body: bytes.NewReader(data)})
	return err
}

func PutAgain(ctx context.Context, store *s3.Client, data []byte) (err error) {
	input := &s3.PutObjectInput{Body: bytes.NewReader(data)}
	for range 3 {
		if _, err = store.PutObject(ctx, input); err == nil { // want "^resent"
			break
		}
		pause()
	}
	return err
}
