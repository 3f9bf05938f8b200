package catalog

import "github.com/retryvet/retryvet/internal/outcome"

const awsV2 = "github.com/aws/aws-sdk-go-v2/"

// The AWS SDKs also repeat throttling errors, which some services send with status 400.
var awsRepeats = outcome.Transport.Union(outcome.Of(429, 500, 502, 503, 504))

// The services of aws-sdk-go, for which -1 retries means the default.
var (
	AWSV1      = awsV1Service("...", Values{Retries: 3, Base: 30 * millisecond})
	DynamoDBV1 = awsV1Service("dynamodb", Values{Retries: 10, Base: 50 * millisecond})
)

func awsV1Service(name string, defaults Values) *Library {
	return register(&Library{
		Name:     "the AWS SDK",
		Paths:    []string{"github.com/aws/aws-sdk-go/service/" + name},
		Version:  "v1.55.6",
		Protocol: Remote,
		Rows: rows(map[string]Row{
			"New NewUploader NewDownloader": {Role: Make},
			"*.*":                           {Role: Send},
			"*.Validate *.MarshalEvent *.UnmarshalEvent *.Close *.Err *.Decode *.Encode *.Build": {},
		}),
		Retry: &Retry{
			Defaults: with(defaults, Values{Factor: 2, Ceiling: 5 * minute, Jitter: 1, RetryAfter: 1, Stock: 1}),
			Negative: TheDefault,
			Repeats:  awsRepeats,
		},
	})
}

var _ = register(&Library{
	Name:     AWSV1.Name,
	Paths:    []string{"github.com/aws/aws-sdk-go/aws", "github.com/aws/aws-sdk-go/aws/session", "github.com/aws/aws-sdk-go/aws/client"},
	Version:  AWSV1.Version,
	Protocol: Remote,
	Rows: rows(map[string]Row{
		"Config Options DefaultRetryer NewConfig New NewSession NewSessionWithOptions Must": {Role: Make},
		"NoOpRetryer":           preset(Values{Disabled: 1}),
		"Config.WithMaxRetries": setter(Retries),
		"Config.*":              setter(Ignored),
		"Int":                   {Role: Same},
		"SleepWithContext":      {Role: Sleep},
	}),
	Fields: map[string]ConfigKey{
		"Config.MaxRetries": Retries, "Config.Retryer": Inherit, "Options.Config": Inherit, "DefaultRetryer.NumMaxRetries": Retries,
	},
})

// The services of aws-sdk-go-v2, which counts attempts, and for which zero means the default.
var (
	AWSV2      = awsV2Service(Values{Attempts: 3, Base: 50 * millisecond}, awsV2+"service/...", awsV2+"feature/s3/manager")
	DynamoDBV2 = awsV2Service(Values{Attempts: 4, Base: 25 * millisecond}, awsV2+"service/dynamodb")
)

// Each of these marks a retryer that reads a count below one in its own way.
const (
	standardRetryer ConfigKey = "StandardRetryer" // as 3
	countingRetryer ConfigKey = "CountingRetryer" // as no limit
)

func awsV2Service(defaults Values, paths ...string) *Library {
	return register(&Library{
		Name:     "the AWS SDK",
		Paths:    paths,
		Version:  "v1.51.1",
		Protocol: Remote,
		Rows: rows(map[string]Row{
			"New NewFromConfig": option(Inherit, Inherit),
			"Options *":         {Role: Make},
			"Client.* Uploader.* Downloader.* *Paginator.*": {Role: Send},
		}),
		Fields: map[string]ConfigKey{"Options.RetryMaxAttempts": Attempts, "Options.Retryer": Inherit, "Options.HTTPClient": unrelated},
		Retry: &Retry{
			Defaults: with(defaults, Values{Factor: 2, Ceiling: 20 * second, Jitter: 1, RetryAfter: 1, Stock: 1, Limiter: 1}),
			Zero:     TheDefault, Negative: Unlimited,
			Repeats: awsRepeats,
			Adjust: func(config Options, p *Policy) {
				switch count := config(Attempts); {
				case count.State != Constant || count.Number > 0:
				case config(countingRetryer).On():
					p.Attempts = Setting{}
				case config(standardRetryer).On():
					p.Attempts = Number(3)
				}
			},
		},
	})
}

var _ = register(&Library{
	Name:     AWSV2.Name,
	Paths:    []string{awsV2 + "aws", awsV2 + "aws/retry", awsV2 + "config"},
	Version:  AWSV2.Version,
	Protocol: Remote,
	Rows: rows(map[string]Row{
		"Config NewConfig Config.Copy": {Role: Make},
		"LoadDefaultConfig":            option(Ignored, Inherit),
		"WithRetryer":                  option(Inherit),
		"NewStandard":                  {Role: Make, Args: []ConfigKey{Inherit}, Set: Values{standardRetryer: 1, Attempts: 3}},
		"WithRetryMaxAttempts":         option(Attempts),
		"AddWithMaxAttempts":           {Role: Make, Args: []ConfigKey{Inherit, Attempts}, Set: Values{countingRetryer: 1}},
		"AddWithMaxBackoffDelay":       option(Inherit, Ceiling),
		"AddWithErrorCodes":            option(Inherit, Ignored),
		"NopRetryer":                   preset(Values{Disabled: 1}),
		"NewAdaptiveMode":              {},
		"*":                            option(Ignored),
	}),
	Fields: map[string]ConfigKey{
		"Config.RetryMaxAttempts": Attempts, "Config.Retryer": Inherit, "Config.Credentials": unrelated, "Config.HTTPClient": unrelated,
		"LoadOptions.RetryMaxAttempts": Attempts, "LoadOptions.Retryer": Inherit, "StandardOptions.MaxAttempts": Attempts,
	},
})
