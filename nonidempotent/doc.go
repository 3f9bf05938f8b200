// Package nonidempotent defines an analyzer that reports retries that can apply one write twice.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/nonidempotent.md.
package nonidempotent
