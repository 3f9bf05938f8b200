package sdks

import (
	"math/rand/v2"
	"time"

	"example.com/sdk"
)

func thrice(f func() error) (err error) {
	for range 3 {
		if err = f(); err == nil {
			break
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}

func Constant() error {
	return thrice(func() error { return sdk.Fixed("u") }) // want `3 attempts × 4 in sdk.Fixed = 12 requests`
}

func NoRetries() error { return thrice(func() error { return sdk.Once("u") }) }

type Directory struct{ client *sdk.Client }

func NewDirectory(c *sdk.Client) *Directory { return &Directory{c} }

func (d *Directory) Find(id string) error {
	return thrice(func() error { return d.client.Users.Get(id) })
}

func ByDefault() {
	NewDirectory(sdk.New()).Find("a") // want `3 attempts × 3 in Users.Get = 9 requests`
}

func Raised() {
	NewDirectory(sdk.New(sdk.WithRetries(4))).Find("a") // want `= 15 requests`
}

func SwitchedOff(options ...sdk.Option) {
	NewDirectory(sdk.New(sdk.WithRetries(0))).Find("a")
	NewDirectory(sdk.New(options...)).Find("b")
	c := sdk.New()
	c.DisableRetry = true
	NewDirectory(c).Find("c")
}
