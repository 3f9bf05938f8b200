package catalog

// sqlx adds methods to database/sql.
var _ = register(&Library{
	Name:     "sqlx",
	Paths:    []string{"github.com/jmoiron/sqlx"},
	Version:  "v1.4.0",
	Protocol: SQL,
	Rows: rows(map[string]Row{
		"Open MustOpen MustConnect":           option(Network, URL),
		"NewDb":                               option(Inherit, Network),
		"DB.* Conn.* Tx.* Stmt.* NamedStmt.*": {Role: Send},
		"DB.BindNamed Tx.BindNamed Stmt.Close NamedStmt.Close": {},
	}),
})

// pgx talks to PostgreSQL, and sets no timeout on a query.
var _ = register(&Library{
	Name:     "pgx",
	Paths:    []string{"github.com/jackc/pgx/v5", "github.com/jackc/pgx/v5/pgxpool", "github.com/jackc/pgx/v4", "github.com/jackc/pgx/v4/pgxpool"},
	Version:  "v5.13.0",
	Protocol: SQL,
	Rows: rows(map[string]Row{
		"Connect ConnectConfig":    {Role: Send, Protocol: Connect, Set: Values{Dialer: 1}},
		"New":                      option(Ignored, URL),
		"Conn.* Pool.* Tx.*":       {Role: Send},
		"Conn.WaitForNotification": {Role: Receive},
		"Conn.Close Tx.Rollback":   {},
	}),
})

// The MongoDB driver's one replay of a read or a write is no retry layer.
var _ = register(&Library{
	Name:     "mongo",
	Paths:    []string{"go.mongodb.org/mongo-driver/mongo", "go.mongodb.org/mongo-driver/v2/mongo"},
	Protocol: Remote,
	Rows: rows(map[string]Row{
		"Client.Ping Collection.* Database.*":          {Role: Send},
		"Client.Watch Database.Watch Collection.Watch": {Role: Send, Protocol: Connect, Set: Values{Stream: 1}},
		"Cursor.Next ChangeStream.Next":                {Role: Receive},
	}),
})
