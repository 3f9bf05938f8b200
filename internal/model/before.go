package model

import "github.com/retryvet/retryvet/internal/flow"

type marked struct{ program *flow.Program }
