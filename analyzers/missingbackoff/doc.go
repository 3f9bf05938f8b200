// Package missingbackoff defines an analyzer that reports retries that wait too little, in step, or without limit.
//
// Its checks are described at
// https://github.com/retryvet/retryvet/blob/main/docs/checks/missingbackoff.md.
package missingbackoff
