package ir

import (
	"go/ast"
	"strconv"
	"strings"
)

// readDirectives records the directives of a doc comment in s, and reports whether it had any.
func readDirectives(doc *ast.CommentGroup, s *Symbol) bool {
	if doc == nil {
		return false
	}
	for _, comment := range doc.List {
		switch words := strings.Fields(comment.Text); {
		case words[0] == "//retryvet:idempotent":
			s.Idempotent = true
		case words[0] == "//retryvet:retries" && len(words) > 1:
			if n, err := strconv.Atoi(words[1]); err == nil && n > 0 {
				s.Retries = n
				s.Reach |= Sends | Repeats
			}
		}
	}
	return s.Idempotent || s.Retries > 0
}
