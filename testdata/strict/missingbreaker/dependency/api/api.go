package api

import (
	"math/rand/v2"
	"net/http"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func Once(url string) error {
	resp, err := client.Head(url)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func Retried(url string) error {
	for attempt := 1; ; attempt++ {
		err := Once(url)
		if err == nil || attempt == 4 {
			return err
		}
		time.Sleep(rand.N(time.Second << attempt))
	}
}

func Handler(w http.ResponseWriter, r *http.Request) { Retried(r.URL.Path) }
