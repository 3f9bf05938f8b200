package causes

import (
	"math/rand/v2"
	"time"
)

type Shop interface {
	Comment() error
	Charge() error
}

type remote struct{}

func (remote) Comment() error {
	_, err := client.Post("https://api.example.com/comments", "", nil)
	return err
}

func (remote) Charge() error {
	_, err := client.Post("https://api.example.com/charges", "", nil)
	return err
}

type Till struct{ shop Shop }

func NewTill(shop Shop) *Till { return &Till{shop} }

func (t *Till) Checkout() (err error) {
	for range 3 {
		if err = t.shop.Comment(); err == nil {
			if err = t.shop.Charge(); err == nil {
				break
			}
		}
		time.Sleep(rand.N(time.Second))
	}
	return err
}

func Open() *Till {
	return NewTill(&remote{}) // want `^as wired here, Till.Checkout retries writes .*: POST to /charges in remote.Charge and POST to /comments in remote.Comment`
}
