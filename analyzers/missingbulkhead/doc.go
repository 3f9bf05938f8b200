// Package missingbulkhead defines an analyzer that reports retries of which any number can be in flight.
//
// Its checks are off by default, and are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/missingbulkhead.md.
package missingbulkhead
