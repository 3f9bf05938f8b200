package main

import "net/http"

func main() {
	http.Get("https://example.com/schema.json") // want `^note: .* it is in a tool for the project's developers$`
}
