// Package stock is a client of one dependency.
package stock

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// URL has a scheme that no real transport would dial.
const URL = "test://stock/items"

var client = &http.Client{Timeout: 2 * time.Second}

// Get makes one request.
func Get(ctx context.Context) error { return GetWith(ctx, client) }

// GetWith makes one request through a client.
func GetWith(ctx context.Context, client *http.Client) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, URL, nil)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("stock: %s", resp.Status)
	}
	return nil
}

// Reserve makes three attempts, half a second apart.
func Reserve(ctx context.Context) (err error) {
	for attempt := range 3 {
		if attempt > 0 {
			time.Sleep(500 * time.Millisecond)
		}
		if err = Get(ctx); err == nil {
			return nil
		}
	}
	return err
}

// A Client retries as often as it was told to.
type Client struct {
	retries int
	http    *http.Client
}

func New(retries int, timeout time.Duration) *Client {
	return &Client{retries, &http.Client{Timeout: timeout}}
}

func (c *Client) Count(ctx context.Context) error {
	for left := c.retries; ; left-- {
		if err := GetWith(ctx, c.http); err == nil || left == 0 {
			return err
		}
		time.Sleep(time.Second)
	}
}
