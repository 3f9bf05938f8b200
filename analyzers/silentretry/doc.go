// Package silentretry defines an analyzer that reports retries that hide their failures.
//
// Its checks are off by default, and are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/silentretry.md.
package silentretry
