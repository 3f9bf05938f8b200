module github.com/sony/gobreaker
