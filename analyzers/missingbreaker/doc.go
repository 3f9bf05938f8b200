// Package missingbreaker defines an analyzer that reports retries that go on loading a dependency which is down.
//
// Its checks are off by default, and are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/missingbreaker.md.
package missingbreaker
