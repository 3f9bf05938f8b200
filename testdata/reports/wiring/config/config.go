package config

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"
)

func Int(name string, otherwise int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return n
	}
	return otherwise
}

type Config struct {
	Tagged  int `env:"TAGGED" envDefault:"6"`
	Filled  int
	Timeout time.Duration
}

func Load(text []byte) (*Config, error) {
	c := &Config{Filled: 7}
	if err := json.Unmarshal(text, c); err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	return c, nil
}

// Required has no default, though it returns zero with its error.
func Required(name string) (time.Duration, error) {
	d, err := time.ParseDuration(os.Getenv(name))
	if err != nil {
		return 0, err
	}
	return d, nil
}
