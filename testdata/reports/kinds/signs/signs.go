// Package signs has retries that tell failures apart by something other than the status of a response.
package signs

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

var client = &http.Client{Timeout: time.Second}

func pause() { time.Sleep(rand.N(time.Second)) }

func get(url string) error {
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != 200 {
		return fmt.Errorf("status %d", resp.StatusCode)
	}
	return nil
}

func StopsOnCancellation(url string) (err error) {
	for range 3 {
		if err = get(url); err == nil || strings.Contains(err.Error(), "context canceled") { // want "^status"
			break
		}
		pause()
	}
	return err
}

func MayStopOnPermanent(url string) (err error) {
	for range 3 {
		if err = get(url); err == nil || strings.Contains(err.Error(), "status 4") {
			break
		}
		pause()
	}
	return err
}

func RepeatsByText(url string) (err error) {
	for range 3 {
		if err = get(url); err == nil || !strings.Contains(strings.ToLower(err.Error()), "429") { // want "^ignored"
			break
		}
		pause()
	}
	return err
}

type Response struct{ *http.Response }

type API interface {
	Create(name string) (string, *Response, error)
}

func ShortStopList(api API) {
	for range 3 {
		if _, resp, err := api.Create("a"); err == nil || resp != nil && resp.StatusCode == 404 { // want "^status"
			return
		}
		pause()
	}
}

func StopsOnMalformed(api API) {
	for range 3 {
		if _, resp, err := api.Create("a"); err == nil || resp != nil && resp.StatusCode == 400 { // want "^note: status"
			return
		}
		pause()
	}
}

// Nothing shows that this callee makes an error of a status.
func NoStopList(api API) {
	for range 3 {
		if _, _, err := api.Create("a"); err == nil {
			return
		}
		pause()
	}
}

type throttled struct{ after time.Duration }

func (throttled) Error() string { return "throttled" }

func limited(url string) error {
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode == 429 {
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		return throttled{time.Duration(seconds) * time.Second}
	}
	return nil
}

func DropsTheHeader(url string) {
	for range 3 {
		var t throttled
		if !errors.As(limited(url), &t) { // want "^ignored"
			return
		}
		pause()
	}
}

func ObeysTheHeader(url string) {
	for range 3 {
		var t throttled
		if !errors.As(limited(url), &t) {
			return
		}
		time.Sleep(t.after)
	}
}

func SecondsAsNanoseconds(url string) {
	for range 3 { // want "^no-delay"
		resp, err := client.Get(url)
		if err != nil || resp.StatusCode != 429 {
			return
		}
		resp.Body.Close()
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		time.Sleep(time.Duration(seconds))
	}
}

type Session interface{ RefreshToken() error }

func RefusedInTheBody(s Session, url string) error { // want "^endless"
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var reply struct{ Code string }
	if json.NewDecoder(resp.Body).Decode(&reply); reply.Code != "expired" {
		return nil
	}
	if err := s.RefreshToken(); err != nil {
		return err
	}
	return RefusedInTheBody(s, url)
}

func ThrottledInTheBody(url string) error { // want "^endless"
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var reply struct{ Code, RetryAfter int }
	if json.NewDecoder(resp.Body).Decode(&reply); reply.Code != 429 {
		return nil
	}
	time.Sleep(time.Duration(reply.RetryAfter) * time.Second)
	return ThrottledInTheBody(url)
}

type Reply struct{ StatusCode int }

type Generated interface{ StatusCode() int }

func OwnReply(send func() (*Reply, error)) {
	for range 3 {
		if reply, err := send(); err != nil || reply.StatusCode != 429 { // want "^ignored"
			return
		}
		pause()
	}
}

func GeneratedReply(send func() (Generated, error)) {
	for range 3 {
		if reply, err := send(); err == nil && reply.StatusCode() == 200 { // want "^status"
			return
		}
		pause()
	}
}

// The retry is for the errors that wait. Whether a 429 is among the others cannot be told.
func MayNotRepeatThrottled(url string, isStale func(error) bool) {
	for range 10 {
		resp, err := client.Get(url)
		if err != nil {
			pause()
			continue
		}
		resp.Body.Close()
		if resp.StatusCode != 429 || !isStale(fmt.Errorf("%w", throttled{time.Duration(resp.ContentLength)})) {
			return
		}
	}
}
