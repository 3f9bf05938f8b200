// Package spentbody defines an analyzer that reports retries that mishandle the body of a request or response.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/spentbody.md.
package spentbody
