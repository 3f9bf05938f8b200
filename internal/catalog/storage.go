package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// Options that only Cloud Storage has.
const (
	storagePolicy ConfigKey = "StoragePolicy"
	// changesObject marks a call that is repeated only with a precondition, or under RetryAlways.
	changesObject ConfigKey = "ChangesObject"
)

// CloudStorage is Google's client, which repeats a read until its context ends.
var CloudStorage = register(&Library{
	Name:     "Cloud Storage",
	Paths:    []string{"cloud.google.com/go/storage"},
	Version:  "v1.71.1",
	Protocol: Remote,
	Rows: rows(map[string]Row{
		"NewClient NewGRPCClient":                   {Role: Make, Args: []ConfigKey{}},
		"Client.Bucket BucketHandle.Object":         {Role: Make, Args: []ConfigKey{}},
		"ObjectHandle.If ObjectHandle.Generation":   {Role: Make, Args: []ConfigKey{}},
		"BucketHandle.Retryer ObjectHandle.Retryer": option(Inherit),
		"Client.SetRetry":                           setter(Inherit),

		"WithMaxAttempts":                        option(Attempts),
		"WithMaxRetryDuration":                   option(Budget),
		"WithPolicy":                             option(storagePolicy),
		"WithErrorFunc WithErrorFuncWithContext": option(Predicate),
		"WithBackoff":                            option(Ignored),

		"ObjectHandle.Attrs ObjectHandle.NewReader ObjectHandle.NewRangeReader BucketHandle.Attrs BucketHandle.Create BucketHandle.Delete": {
			Role: Send, Args: []ConfigKey{Context},
		},
		"ObjectHandle.Delete ObjectHandle.Update BucketHandle.Update Copier.Run Composer.Run Writer.Close": {
			Role: Send, Set: Values{changesObject: 1},
		},
	}),
	Retry: &Retry{
		Defaults:      gaxDelay,
		Unset:         Unlimited,
		Repeats:       outcome.Transport.Union(outcome.Of(408, 429)).Union(outcome.Range(500, 599)),
		PredicateArgs: []Operand{ErrorOperand},
		Adjust: func(config Options, p *Policy) {
			const always, never = 1, 2
			if policy := config(storagePolicy); policy.Is(never) || config(changesObject).On() && !policy.Is(always) {
				p.Attempts = Number(1)
			}
		},
	},
})

// Minio is minio-go, whose MaxRetries counts attempts.
var Minio = register(&Library{
	Name:       "minio-go",
	Paths:      []string{"github.com/minio/minio-go/v7"},
	Version:    "v7.4.1",
	Protocol:   Remote,
	OwnTimeout: true,
	Origins:    "Options",
	Rows: rows(map[string]Row{
		"Options":  {Role: Make},
		"New":      option(BaseURL, Inherit),
		"Client.*": {Role: Send, Args: []ConfigKey{Context}},
		// These send nothing, or not before their result is read.
		"Client.GetObject Client.ListObjects Client.ListObjectsIter Client.RemoveObjects Client.HealthCheck Client.GetCreds": {},
		"Client.Presign Client.PresignedGetObject Client.PresignedPutObject Client.PresignedPostPolicy":                      {},
	}),
	Fields: map[string]ConfigKey{"Options.MaxRetries": Attempts},
	Retry: &Retry{
		Defaults: Values{Attempts: 10, Base: 200 * millisecond, Factor: 2, Ceiling: second, Jitter: 1, Stock: 1},
		Zero:     TheDefault, Negative: TheDefault,
		Repeats: outcome.Transport.Union(outcome.Of(408, 429, 499, 500, 502, 503, 504, 520)),
	},
})
