package config

import "path/filepath"

// Gateway says where nacre gateway keeps its keys, limits and usage.
type Gateway struct {
	DatabaseURL string `toml:"database_url" form:"postgres" help:"A PostgreSQL database that replicas of the gateway share. With none, a SQLite file is used."`
}

// GatewayFile is the path of the gateway's SQLite database.
func (d Dirs) GatewayFile() string { return filepath.Join(d.Data, "gateway.db") }
