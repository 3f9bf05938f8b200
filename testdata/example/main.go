// Example places an order with a retry that has most of the faults that retryvet knows.
package main

import (
	"log"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: example URL")
	}
	if err := placeOrder(os.Args[1], []byte(`{"item":"tea"}`)); err != nil {
		log.Fatal(err)
	}
}
