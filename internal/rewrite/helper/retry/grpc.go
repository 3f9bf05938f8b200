//go:build ignore

// This module does not require gRPC, so the conformance module proves this file.

package retry

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// IsPermanentCode reports whether the same gRPC call would fail in the same way again.
func IsPermanentCode(err error) bool {
	switch status.Code(err) {
	case codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.PermissionDenied, codes.Unauthenticated:
		return true
	}
	return false
}
