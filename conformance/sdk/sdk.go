// Package sdk holds a program for each setting of the SDKs, which take minutes to build.
// Each has fake credentials and a transport that opens no socket.
package sdk

import (
	"context"
	"net/http"

	"cloud.google.com/go/storage"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	aws2 "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	dynamodb2 "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	sqs2 "github.com/aws/aws-sdk-go-v2/service/sqs"
	aws1 "github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/aws/credentials"
	"github.com/aws/aws-sdk-go/aws/session"
	dynamodb1 "github.com/aws/aws-sdk-go/service/dynamodb"
	sqs1 "github.com/aws/aws-sdk-go/service/sqs"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/stripe/stripe-go/v86"
	"github.com/stripe/stripe-go/v86/charge"
	"google.golang.org/api/option"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

const endpoint = "https://127.0.0.1:1"

// Clients has a method for each way to set up an SDK.
type Clients struct{}

func aws1Session() *session.Session {
	return session.Must(session.NewSession(&aws1.Config{
		Region: aws1.String("test"), Endpoint: aws1.String(endpoint), Credentials: credentials.AnonymousCredentials,
	}))
}

func (Clients) DynamoDB1(server http.RoundTripper) {
	dynamodb1.New(aws1Session(), aws1.NewConfig().WithHTTPClient(&http.Client{Transport: server})).ListTables(&dynamodb1.ListTablesInput{})
}

func aws1Queues(server http.RoundTripper, config *aws1.Config) {
	sqs1.New(aws1Session(), config.WithHTTPClient(&http.Client{Transport: server})).ListQueues(&sqs1.ListQueuesInput{})
}

func (Clients) AWS1Default(server http.RoundTripper) { aws1Queues(server, aws1.NewConfig()) }
func (Clients) AWS1Negative(server http.RoundTripper) {
	aws1Queues(server, aws1.NewConfig().WithMaxRetries(-1))
}
func (Clients) AWS1Zero(server http.RoundTripper) {
	aws1Queues(server, &aws1.Config{MaxRetries: aws1.Int(0)})
}

func aws2Queues(server http.RoundTripper, config aws2.Config, options ...func(*sqs2.Options)) {
	config.Region, config.BaseEndpoint = "test", aws2.String(endpoint)
	config.Credentials, config.HTTPClient = aws2.AnonymousCredentials{}, &http.Client{Transport: server}
	sqs2.NewFromConfig(config).ListQueues(context.Background(), &sqs2.ListQueuesInput{}, options...)
}

func (Clients) AWS2Zero(server http.RoundTripper) {
	aws2Queues(server, aws2.Config{RetryMaxAttempts: 0})
}
func (Clients) AWS2One(server http.RoundTripper) {
	aws2Queues(server, aws2.Config{RetryMaxAttempts: 1})
}

func (Clients) AWS2NopRetryer(server http.RoundTripper) {
	aws2Queues(server, aws2.Config{Retryer: func() aws2.Retryer { return aws2.NopRetryer{} }})
}

func (Clients) AWS2Standard(server http.RoundTripper) {
	aws2Queues(server, aws2.Config{Retryer: func() aws2.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) { o.MaxAttempts = 6 })
	}})
}

func (Clients) AWS2OffForOneCall(server http.RoundTripper) {
	aws2Queues(server, aws2.Config{}, func(o *sqs2.Options) { o.RetryMaxAttempts = 1 })
}

func (Clients) AWS2StandardNegative(server http.RoundTripper) {
	aws2Queues(server, aws2.Config{Retryer: func() aws2.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) { o.MaxAttempts = -1 })
	}})
}

// withoutQuota keeps the retry quota from ending what no count does.
func withoutQuota(o *retry.StandardOptions) { o.RateLimiter = ratelimit.None }

func (Clients) AWS2AddWithZero(server http.RoundTripper) {
	aws2Queues(server, aws2.Config{Retryer: func() aws2.Retryer { return retry.AddWithMaxAttempts(retry.NewStandard(withoutQuota), 0) }})
}

func (Clients) DynamoDB2(server http.RoundTripper) {
	config := aws2.Config{Region: "test", BaseEndpoint: aws2.String(endpoint), Credentials: aws2.AnonymousCredentials{}, HTTPClient: &http.Client{Transport: server}}
	dynamodb2.NewFromConfig(config).ListTables(context.Background(), &dynamodb2.ListTablesInput{})
}

func storageObject(server http.RoundTripper) *storage.ObjectHandle {
	client, err := storage.NewClient(context.Background(), option.WithHTTPClient(&http.Client{Transport: server}), option.WithEndpoint(endpoint))
	if err != nil {
		panic(err)
	}
	return client.Bucket("bucket").Object("object")
}

func (Clients) StorageDefault(server http.RoundTripper) {
	storageObject(server).Attrs(context.Background())
}
func (Clients) StorageDelete(server http.RoundTripper) {
	storageObject(server).Delete(context.Background())
}

func (Clients) StorageCount(server http.RoundTripper) {
	storageObject(server).Retryer(storage.WithMaxAttempts(3), storage.WithPolicy(storage.RetryAlways)).Delete(context.Background())
}

func (Clients) StorageNever(server http.RoundTripper) {
	storageObject(server).Retryer(storage.WithPolicy(storage.RetryNever)).Attrs(context.Background())
}

func azureGet(server http.RoundTripper, retries int32) {
	options := &policy.ClientOptions{Transport: &http.Client{Transport: server}, Retry: policy.RetryOptions{MaxRetries: retries}}
	req, err := runtime.NewRequest(context.Background(), http.MethodGet, endpoint)
	if err != nil {
		panic(err)
	}
	runtime.NewPipeline("test", "v1.0.0", runtime.PipelineOptions{}, options).Do(req)
}

func (Clients) AzureZero(server http.RoundTripper)     { azureGet(server, 0) }
func (Clients) AzureNegative(server http.RoundTripper) { azureGet(server, -1) }

func stripeCustomer(server http.RoundTripper, config *stripe.BackendConfig) {
	config.URL, config.HTTPClient = stripe.String(endpoint), &http.Client{Transport: server}
	config.LeveledLogger = &stripe.LeveledLogger{Level: stripe.LevelNull}
	client := stripe.NewClient("fake", stripe.WithBackends(stripe.NewBackendsWithConfig(config)))
	client.V1Customers.Create(context.Background(), &stripe.CustomerCreateParams{})
}

func (Clients) StripeDefault(server http.RoundTripper) {
	stripeCustomer(server, &stripe.BackendConfig{})
}

func (Clients) StripeZero(server http.RoundTripper) {
	stripeCustomer(server, &stripe.BackendConfig{MaxNetworkRetries: stripe.Int64(0)})
}

func (Clients) StripeClassic(server http.RoundTripper) {
	stripe.SetBackend(stripe.APIBackend, stripe.GetBackendWithConfig(stripe.APIBackend, &stripe.BackendConfig{
		URL: stripe.String(endpoint), HTTPClient: &http.Client{Transport: server}, LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	}))
	charge.New(&stripe.ChargeParams{})
}

func openAIModel(server http.RoundTripper, options ...openaioption.RequestOption) {
	client := openai.NewClient(openaioption.WithAPIKey("fake"), openaioption.WithBaseURL(endpoint),
		openaioption.WithHTTPClient(&http.Client{Transport: server}))
	client.Models.Get(context.Background(), "model", options...)
}

func (Clients) OpenAIDefault(server http.RoundTripper) { openAIModel(server) }
func (Clients) OpenAIZero(server http.RoundTripper) {
	openAIModel(server, openaioption.WithMaxRetries(0))
}

func anthropicModel(server http.RoundTripper, options ...anthropicoption.RequestOption) {
	client := anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithAPIKey("fake"),
		anthropicoption.WithBaseURL(endpoint), anthropicoption.WithHTTPClient(&http.Client{Transport: server}))
	client.Models.Get(context.Background(), "model", anthropic.ModelGetParams{}, options...)
}

func (Clients) AnthropicDefault(server http.RoundTripper) { anthropicModel(server) }
func (Clients) AnthropicZero(server http.RoundTripper) {
	anthropicModel(server, anthropicoption.WithMaxRetries(0))
}

func (Clients) KubernetesDefault(server http.RoundTripper) {
	client := dynamic.NewForConfigOrDie(&rest.Config{Host: endpoint, Transport: server})
	client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "nodes"}).Get(context.Background(), "node", metav1.GetOptions{})
}
