package library

import (
	"go/ast"
	"go/types"

	"github.com/retryvet/retryvet/internal/catalog"
)

func init() {
	speak(dialect{client: true, makers: []string{"Options", "FailoverOptions", "UniversalOptions", "RingOptions", "ClusterOptions"}, off: editor.offRedis}, catalog.Redis)
	speak(dialect{client: true, off: editor.offStainless}, catalog.OpenAI, catalog.Anthropic)
	speak(dialect{client: true, off: editor.offAWSV1}, catalog.AWSV1)
	speak(dialect{client: true, off: editor.offAWSV2}, catalog.AWSV2)
	speak(dialect{client: true, makers: []string{"RetryOptions"}, off: editor.offAzure, stop: editor.stopListed}, catalog.Azure)
	speak(dialect{client: true, makers: []string{"BackendConfig"}, off: editor.offStripe}, catalog.Stripe)
}

// offRedis sets -1: zero would mean the default.
func (e editor) offRedis() {
	field := "MaxRetries"
	if e.use.Made != nil && e.is(e.use.Made, "ClusterOptions") {
		field = "MaxRedirects"
	}
	e.setFields([]change{{catalog.Retries, field, "-1"}})
}

// offStainless gives the option to the one call if it can, and else to the client.
func (e editor) offStainless() {
	call := e.optionsCall()
	if call == nil {
		e.Abandon()
		return
	}
	e.addOptions(call, e.Call(optionType(e.Info, call).Pkg().Path()+".WithMaxRetries", "0"))
}

func (e editor) offAWSV1() {
	off := e.Call("github.com/aws/aws-sdk-go/aws.NewConfig") + ".WithMaxRetries(0)"
	if x := e.value(catalog.Retries); x != nil {
		e.put(x, "0")
	} else if made, ok := e.use.Made.(*ast.CallExpr); ok && e.owns(made) && e.is(made, "New", "NewSession") {
		e.addOptions(made, off)
	} else {
		e.setFields([]change{{catalog.Retries, "MaxRetries", e.Call("github.com/aws/aws-sdk-go/aws.Int", "0")}})
	}
}

// offAWSV2 gives the option to the one call if it can, and else to the client. Zero would mean the default.
func (e editor) offAWSV2() {
	call := e.optionsCall()
	if call == nil {
		e.Abandon()
		return
	}
	params := e.Info.TypeOf(call.Fun).(*types.Signature).Params()
	option, ok := params.At(params.Len() - 1).Type().(*types.Slice).Elem().Underlying().(*types.Signature)
	if !ok || option.Results().Len() > 0 {
		e.Abandon()
		return
	}
	e.addOptions(call, "func(o "+e.Type(option.Params().At(0).Type())+") { o.RetryMaxAttempts = 1 }")
}

// offAzure sets -1: zero would mean the default.
func (e editor) offAzure() {
	if e.value(catalog.Retries) != nil || e.use.Made != nil && e.is(e.use.Made, "RetryOptions") {
		e.setFields([]change{{catalog.Retries, "MaxRetries", "-1"}})
	}
}

func (e editor) offStripe() {
	if x := e.value(catalog.Retries); x != nil {
		e.put(x, "0")
	} else if e.use.Made != nil && e.is(e.use.Made, "BackendConfig") {
		e.setFields([]change{{catalog.Retries, "MaxNetworkRetries", e.Call(typeName(e.Info.TypeOf(e.use.Made)).Pkg().Path()+".Int64", "0")}})
	}
}

// optionType returns the type of the options of a variadic call, as the caller would name it.
func optionType(info *types.Info, call *ast.CallExpr) *types.TypeName {
	params := info.TypeOf(call.Fun).(*types.Signature).Params()
	return params.At(params.Len() - 1).Type().(*types.Slice).Elem().(interface{ Obj() *types.TypeName }).Obj()
}
