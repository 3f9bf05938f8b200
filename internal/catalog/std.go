package catalog

import (
	"slices"
	"strings"
)

// The packages below send nothing, but retries are written with them.

func plain(paths string, table map[string]Role) *Library {
	lib := &Library{Name: paths, Paths: strings.Fields(paths), Rows: make(map[string]Row)}
	for symbols, role := range table {
		for symbol := range strings.FieldsSeq(symbols) {
			lib.Rows[symbol] = Row{Role: role}
		}
	}
	return register(lib)
}

var (
	_ = plain("errors", map[string]Role{"New": NewError, "Join": JoinErrors, "Is": Is, "As AsType": As, "Unwrap": Unwrap})
	_ = plain("fmt", map[string]Role{"Errorf": FormatError, "Sprintf": Format})
	_ = plain("time", map[string]Role{
		"Sleep": Sleep, "After": After, "NewTimer": NewTimer, "NewTicker": NewTicker, "Tick": Tick,
		"Timer.Reset Ticker.Reset": ResetTimer, "Now Since Until": Now, "Duration.Round Duration.Truncate Duration.Abs": Same,
		"Duration.Nanoseconds": Same,
	})
	_ = plain("context", map[string]Role{
		"Background TODO": Background, "WithTimeout WithDeadline WithTimeoutCause WithDeadlineCause": WithDeadline,
		"WithCancel WithCancelCause WithoutCancel": WithCancel, "Context.Done": Done, "Context.Err Cause": ContextErr,
		"Context.Deadline": Now,
	})
	_ = plain("os/signal", map[string]Role{"NotifyContext": WithCancel})
	_ = plain("math/rand math/rand/v2 golang.org/x/exp/rand", map[string]Role{
		"Float64 Float32 Rand.Float64 Rand.Float32": Fraction,
		"N IntN Intn Int32N Int31n Int64N Int63n UintN Uint32N Uint64N Int Int63 Int64 Uint32 Uint64 NormFloat64 ExpFloat64 Read": Random,
		"Rand.IntN Rand.Intn Rand.Int32N Rand.Int31n Rand.Int64N Rand.Int63n Rand.Uint64N":                                        Random,
		"Rand.Int Rand.Int63 Rand.Int64 Rand.Uint32 Rand.Uint64 Rand.NormFloat64 Rand.ExpFloat64":                                 Random,
	})
	_ = plain("crypto/rand", map[string]Role{"Int Read Text": Random})
	_ = plain("uuid github.com/google/uuid github.com/gofrs/uuid github.com/gofrs/uuid/v5 github.com/satori/go.uuid "+
		"github.com/hashicorp/go-uuid github.com/oklog/ulid/v2 github.com/rs/xid github.com/segmentio/ksuid",
		map[string]Role{"New NewString NewRandom NewUUID NewV4 NewV7 GenerateUUID Make": Random, "Must": Same})
	_ = plain("math", map[string]Role{"Min": Min, "Max": Max, "Pow Exp2 Exp Pow10": Pow, "Floor Ceil Round Abs Trunc": Same})
	_ = plain("slices golang.org/x/exp/slices", map[string]Role{"Contains": Contains, "Clone": Same})
	_ = plain("strconv", map[string]Role{"Itoa": Same})
	_ = plain("net/url", map[string]Role{"Values.Set Values.Add": HeaderSet, "Parse URL.String PathEscape QueryEscape": Same, "JoinPath URL.JoinPath": JoinPath})
	_ = plain("path", map[string]Role{"Join": JoinPath})
	_ = plain("sync", map[string]Role{"OnceValue": Memoize})
	_ = plain("bytes strings", map[string]Role{
		"NewReader NewBuffer NewBufferString": NewReader, "Buffer.Bytes Buffer.Len Buffer.String Reader.Len Reader.Size": Peek,
		"Contains": Search, "ToUpper ToLower": Recase,
	})
	_ = plain("io io/ioutil", map[string]Role{
		"NopCloser TeeReader LimitReader": WrapReader, "Closer.Close": Close, "Reader.Read": Receive, "NewSectionReader Pipe": NewReader,
		"Copy CopyBuffer": Pump, "ReadAll": ReadAll,
	})
	_ = plain("bufio", map[string]Role{
		"NewReader": WrapReader, "Scanner.Scan Reader.Read Reader.ReadString Reader.ReadBytes Reader.ReadLine": Receive,
	})
	_ = plain("os", map[string]Role{"Open": OpenFile, "File.Stat File.Name": Peek, "Exit": Exit})
	_ = plain("log", map[string]Role{"Fatal Fatalf Fatalln Panic Panicf Panicln Logger.Fatal Logger.Fatalf Logger.Fatalln": Exit})
	_ = plain("runtime", map[string]Role{"Goexit": Exit})
)

// Standard reports whether an import path is in the standard library. A test
// for a dot would not do: the path of a module need not have one.
func Standard(path string) bool {
	root, _, _ := strings.Cut(path, "/")
	_, found := slices.BinarySearch(standardRoots, root)
	return found
}

var standardRoots = strings.Fields(`archive bufio builtin bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin
	reflect regexp runtime slices sort strconv strings structs sync syscall testing text time unicode unique unsafe uuid vendor weak`)
