package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// cacheProg is a GOCACHEPROG that keeps its entries in the folder that its argument names, as a remote cache would.
func cacheProg() {
	type response struct {
		ID            int64
		KnownCommands []string `json:",omitempty"`
		Miss          bool
		OutputID      []byte
		Size          int64
		DiskPath      string
	}
	dir := os.Args[1]
	must(os.MkdirAll(dir, 0o777))
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	must(out.Encode(response{KnownCommands: []string{"get", "put"}}))
	for in.More() {
		var req struct {
			ID, BodySize       int64
			Command            string
			ActionID, OutputID []byte
		}
		must(in.Decode(&req))
		index := filepath.Join(dir, fmt.Sprintf("%x-a", req.ActionID))
		entry := response{OutputID: req.OutputID, Size: req.BodySize, DiskPath: filepath.Join(dir, fmt.Sprintf("%x-d", req.OutputID))}
		if req.Command == "put" {
			var body []byte
			if req.BodySize > 0 {
				must(in.Decode(&body))
			}
			// The go command may be reading an earlier copy.
			if _, err := os.Stat(entry.DiskPath); err != nil {
				must(os.WriteFile(entry.DiskPath, body, 0o666))
			}
			data, err := json.Marshal(entry)
			must(err)
			must(os.WriteFile(index, data, 0o666))
		} else if data, err := os.ReadFile(index); err != nil {
			entry = response{Miss: true}
		} else {
			must(json.Unmarshal(data, &entry))
		}
		entry.ID = req.ID
		must(out.Encode(entry))
	}
}
