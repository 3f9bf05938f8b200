package fix

import (
	"context"

	"github.com/retryvet/retryvet/internal/driver"
	"github.com/retryvet/retryvet/internal/rewrite"
	"github.com/retryvet/retryvet/internal/settings"
)

// Ask analyses some packages for their answers to the questions in env.
type Ask func(ctx context.Context, req driver.Request, env settings.Env) ([]rewrite.Answer, *driver.Result, error)
