package settings

// An Env is what the command has found out about the modules of a run. The zero value works in every host.
type Env struct{}
