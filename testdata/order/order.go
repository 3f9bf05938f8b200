package main

import (
	"bytes"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: 5 * time.Second}

// placeOrder keeps trying until the shop answers.
func placeOrder(url string, order []byte) error {
	for {
		req, _ := http.NewRequest("POST", url, bytes.NewReader(order))
		resp, err := client.Do(req)
		if err == nil {
			return resp.Body.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
}
