package catalog

import "github.com/retryvet/retryvet/internal/outcome"

// Vault is vault/api, whose retries come with DefaultConfig and not with a Config of the user's.
var Vault = register(&Library{
	Name:       "the Vault client",
	Paths:      []string{"github.com/hashicorp/vault/api"},
	Version:    "v1.23.0",
	Protocol:   Remote,
	OwnTimeout: true,
	Origins:    "DefaultConfig Config",
	Rows: rows(map[string]Row{
		"DefaultConfig":        {Role: Make},
		"Config":               preset(Values{Retries: 0}),
		"NewClient":            option(Inherit),
		"Client.SetMaxRetries": setter(Retries),

		"Client.SetToken Client.SetAddress Client.SetNamespace Client.SetClientTimeout Config.ConfigureTLS": {Role: Peek},
		"Client.Logical Client.Sys Client.Auth Auth.Token Client.KVv1 Client.KVv2 Client.WithNamespace":     {Role: Make, Args: []ConfigKey{}},
		"Logical.* Sys.* Auth.* TokenAuth.* KVv1.* KVv2.* Client.RawRequest Client.RawRequestWithContext":   {Role: Send},
	}),
	Fields: map[string]ConfigKey{"Config.MaxRetries": Retries},
	Retry: &Retry{
		Defaults: Values{Retries: 2, Base: second, Factor: 1, Ceiling: 1500 * millisecond, Jitter: 1, RetryAfter: 1, Stock: 1},
		Repeats:  serverTrouble.Union(outcome.Of(412)),
	},
})

// Terraform is the retry helper of its plugin SDK, which runs until its timeout.
var Terraform = register(&Library{
	Name:    "retry",
	Paths:   []string{"github.com/hashicorp/terraform-plugin-sdk/v2/helper/retry", "github.com/hashicorp/terraform-plugin-sdk/v2/helper/resource"},
	Version: "v2.41.1",
	Rows: map[string]Row{
		"Retry":             {Role: Run, Args: []ConfigKey{Budget, Operation}},
		"RetryContext":      {Role: Run, Args: []ConfigKey{Context, Budget, Operation}},
		"RetryableError":    {Role: Retryable},
		"NonRetryableError": {Role: Permanent},
	},
	Retry: &Retry{
		Defaults: Values{Base: 500 * millisecond, Factor: 2, Ceiling: 10 * second, Stock: 1},
		Unset:    Unlimited,
		Trigger:  MarkedError,
		Adjust: func(_ Options, p *Policy) {
			if p.Budget.Off() { // the timeout has passed at once
				p.Attempts = Number(1)
			}
		},
	},
})
