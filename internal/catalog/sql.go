package catalog

import "slices"

// Its three attempts on a bad connection are no retry layer.
var _ = register(&Library{
	Name:     "database/sql",
	Paths:    []string{"database/sql"},
	Protocol: SQL,
	Rows: rows(map[string]Row{
		"Open": option(Network, URL),

		"DB.Exec DB.Query DB.QueryRow DB.Ping DB.Begin DB.Prepare":                    {Role: Send},
		"DB.ExecContext DB.QueryContext DB.QueryRowContext DB.PingContext DB.BeginTx": {Role: Send},
		"DB.PrepareContext DB.Conn":                                                   {Role: Send},
		"Conn.ExecContext Conn.QueryContext Conn.QueryRowContext Conn.BeginTx":        {Role: Send},
		"Conn.PingContext Conn.PrepareContext":                                        {Role: Send},
		"Tx.Exec Tx.Query Tx.QueryRow Tx.Prepare Tx.Commit":                           {Role: Send},
		"Tx.ExecContext Tx.QueryContext Tx.QueryRowContext Tx.PrepareContext":         {Role: Send},
		"Stmt.Exec Stmt.Query Stmt.QueryRow":                                          {Role: Send},
		"Stmt.ExecContext Stmt.QueryContext Stmt.QueryRowContext":                     {Role: Send},
	}),
})

// NetworkedDriver reports whether a database/sql driver talks to a server.
func NetworkedDriver(name string) bool {
	return slices.Contains([]string{
		"postgres", "pgx", "pgx/v5", "mysql", "sqlserver", "mssql", "azuresql", "oracle", "godror",
		"clickhouse", "snowflake", "trino", "presto", "spanner", "vertica", "firebirdsql", "databricks",
	}, name)
}

// EmbeddedDriver reports whether a database/sql driver runs in the process.
func EmbeddedDriver(name string) bool {
	return slices.Contains([]string{"sqlite", "sqlite3", "duckdb", "ql", "ramsql", "genji"}, name)
}
