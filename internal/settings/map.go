package settings

import (
	"errors"
	"flag"
)

// Map holds the settings that only the map reads.
type Map struct {
	// Services says which command serves a host or reads a queue, where their names do not show it.
	Services map[string]Service
	// StoredMap is the absolute path of the map that a change must not make worse.
	StoredMap string
}

// A Service is where a command is.
type Service struct {
	// Written is a folder, an import path or [External].
	Written string
	// Dir is the absolute path that it would be as a folder.
	Dir string
}

// External is the [Service] of a host that no command on the map serves.
const External = "external"

func (m *Map) register(flags *flag.FlagSet, dir string) {
	parseService := func(text string) (Service, error) {
		if text == "" {
			return Service{}, errors.New("want the folder or import path of a command, or " + External)
		}
		folder, err := pathFrom(dir)(text)
		return Service{text, folder}, err
	}
	flags.Var(commas(pair(put(&m.Services), parseService)), "services", "for the map, `host=folder` of the command that serves a host or reads a queue")
	flags.Var(one(&m.StoredMap, pathFrom(dir)), "stored-map", "for the map, the `file` from -write-map that no entry point may exceed")
}
