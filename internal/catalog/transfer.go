package catalog

import (
	"regexp"
	"slices"
	"strings"
)

// A timeout on the whole of a call must not cut work that is healthy though it is slow.

var (
	transferWords = strings.Fields("download upload stream backup restore file archive")
	longCallWords = strings.Fields("migrate migration migrations vacuum reindex watch")
	longStatement = regexp.MustCompile(`(?i)^\s*(create|alter|drop|truncate|vacuum|reindex|analyze|optimize|cluster|refresh|copy|lock|listen)\s|advisory_(xact_)?lock\(|get_lock\(`)
	longQuery     = regexp.MustCompile(`(?i)[?&](timeout|wait|poll|block)\w*=|long-?poll`)
	timeoutNames  = map[Protocol]*regexp.Regexp{
		HTTP:    regexp.MustCompile(`^(default)?(http|api)?(client|request|call)?timeout$`),
		GRPC:    regexp.MustCompile(`^(default)?(g?rpc)?(request|call)?timeout$`),
		SQL:     regexp.MustCompile(`^(default)?(db|sql)?(query)?timeout$`),
		Connect: regexp.MustCompile(`^(default)?(dial|connect)?timeout$`),
	}
)

// NamesTransfer reports whether a function is named like one that moves much data.
func NamesTransfer(name string) bool { return hasWord(name, transferWords) }

// NamesLongCall reports whether a function is named like a long poll or a change of schema.
func NamesLongCall(name string) bool {
	return hasWord(name, longCallWords) || strings.Contains(fold(name), "longpoll")
}

// TakesLong reports whether a statement changes a schema or waits for a lock, or a URL asks the server to hold its answer.
func TakesLong(protocol Protocol, text string) bool {
	return protocol == SQL && longStatement.MatchString(text) || protocol == HTTP && longQuery.MatchString(text)
}

// NamesTimeout reports whether a constant is named like the timeout of any call of a protocol.
func NamesTimeout(protocol Protocol, name string) bool {
	return timeoutNames[protocol] != nil && timeoutNames[protocol].MatchString(fold(name))
}

// ReadsAtOnce reports whether a function or method, by its bare name, takes a whole reply into memory or only looks at it.
func ReadsAtOnce(name string) bool {
	return slices.Contains(strings.Fields("Close ReadAll NewDecoder Decode DisallowUnknownFields UseNumber LimitReader MaxBytesReader "+
		"DumpResponse Cookies Location Scan Err Columns Next Parse NewDocumentFromReader"), name)
}

// Streams reports whether a function, such as "io.Copy", reads a body piece by piece.
func Streams(symbol string) bool {
	return slices.Contains(strings.Fields("io.Copy io.CopyN io.CopyBuffer io.Pipe bufio.NewScanner bufio.NewReader bufio.NewReaderSize "+
		"archive/tar.NewReader encoding/csv.NewReader os.Open os.Create"), symbol)
}
