package starved

import (
	"context"
	"net/http"
	"time"
)

func Equal(ctx context.Context, url string) error {
	client := &http.Client{Timeout: 10 * time.Second}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req) // want `has 10s in all and 10s for one attempt`
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
	}
}

func Longer(ctx context.Context, url string) error {
	client := &http.Client{Timeout: 30 * time.Second}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req) // want `has 10s in all and 30s for one attempt`
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
	}
}

func OnlyTotal(ctx context.Context, url string) error {
	client := &http.Client{}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req) // want `has 10s in all and no less for one attempt`
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
	}
}

func Shorter(ctx context.Context, url string) error {
	client := &http.Client{Timeout: 3 * time.Second}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
	}
}

func OwnDeadline(ctx context.Context, url string) error {
	client := &http.Client{}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for attempt := 1; ; attempt++ {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
	}
}

func UnknownClient(ctx context.Context, url string, client *http.Client) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
	}
}

var Total time.Duration

func UnknownTotal(ctx context.Context, url string) error {
	client := &http.Client{Timeout: 10 * time.Second}
	ctx, cancel := context.WithTimeout(ctx, Total)
	defer cancel()
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			return err
		}
		resp, err := client.Do(req)
		if err == nil {
			return resp.Body.Close()
		}
		if attempt == 3 {
			return err
		}
	}
}
