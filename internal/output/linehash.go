package output

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// lineHashes returns, for each line of a file, the fingerprint by which GitHub's code scanning follows an alert
// from commit to commit. It is the one that GitHub's upload action computes, which warns of any other.
func lineHashes(content string) (hashes []string) {
	const window, base, endOfFile = 100, 37, 0xffff
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", " ", "", "\t", "").Replace(content)
	units := append(utf16.Encode([]rune(text)), endOfFile)
	seen := make(map[uint64]int)
	for start := range units {
		if start > 0 && units[start-1] != '\n' {
			continue
		}
		var hash uint64
		for i := start; i < start+window; i++ {
			if hash *= base; i < len(units) {
				hash += uint64(units[i])
			}
		}
		seen[hash]++
		hashes = append(hashes, fmt.Sprintf("%x:%d", hash, seen[hash]))
	}
	return hashes
}
