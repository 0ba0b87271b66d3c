package team

import (
	"context"
	"database/sql"
)

// prepared keeps SQLite's statements, since parsing one costs more than running it. PostgreSQL's
// driver does that itself. It needs no lock: there is one connection, and so one turn.
type prepared struct {
	db         *sql.DB
	tx         *sql.Tx // nil outside a transaction
	statements map[string]*sql.Stmt
	wanted     []string // they wait for the connection, which a transaction may hold
}

// catchUp prepares what has been run unprepared. What cannot be prepared is run as it is.
func (p *prepared) catchUp() {
	for _, query := range p.wanted {
		p.statements[query], _ = p.db.Prepare(query)
	}
	p.tx, p.wanted = nil, nil
}

func (p *prepared) find(ctx context.Context, query string) (*sql.Stmt, runner) {
	statement, known := p.statements[query]
	if !known {
		p.statements[query], p.wanted = nil, append(p.wanted, query)
	}
	switch {
	case p.tx == nil:
		return statement, p.db
	case statement == nil:
		return nil, p.tx
	}
	return p.tx.StmtContext(ctx, statement), p.tx
}

func (p *prepared) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, plain := p.find(ctx, query)
	if statement == nil {
		return plain.ExecContext(ctx, query, args...)
	}
	return statement.ExecContext(ctx, args...)
}

func (p *prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, plain := p.find(ctx, query)
	if statement == nil {
		return plain.QueryContext(ctx, query, args...)
	}
	return statement.QueryContext(ctx, args...)
}

func (p *prepared) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	statement, plain := p.find(ctx, query)
	if statement == nil {
		return plain.QueryRowContext(ctx, query, args...)
	}
	return statement.QueryRowContext(ctx, args...)
}
