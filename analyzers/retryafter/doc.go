// Package retryafter defines an analyzer that reports retries that ignore how long the server asked them to wait.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/retryafter.md.
package retryafter
