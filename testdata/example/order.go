package main

import (
	"bytes"
	"log"
	"net/http"
	"time"
)

// placeOrder keeps trying until the shop has taken the order.
func placeOrder(url string, order []byte) error {
	body := bytes.NewReader(order)
	for {
		resp, err := http.Post(url, "application/json", body)
		if err == nil && resp.StatusCode == http.StatusCreated {
			return resp.Body.Close()
		}
		log.Print("the order failed")
		time.Sleep(100 * time.Millisecond)
	}
}
