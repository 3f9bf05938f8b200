// Order places an order, with a faulty retry.
package main

import (
	"log"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: order URL")
	}
	if err := placeOrder(os.Args[1], []byte(`{"item":"tea"}`)); err != nil {
		log.Fatal(err)
	}
}
