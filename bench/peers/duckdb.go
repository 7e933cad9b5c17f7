package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// loadDuckDB returns a table in memory, which DuckDB scans with every core. Give it the narrowest types.
func loadDuckDB[T any](ctx context.Context, table, columns string, items []T, cells func(T) []driver.Value) (*sql.DB, error) {
	connector, err := duckdb.NewConnector("", nil)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	if _, err := db.ExecContext(ctx, "CREATE TABLE "+table+" ("+columns+")"); err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	appender, err := duckdb.NewAppenderFromConn(conn, "", table)
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(items) && err == nil; i++ {
		err = appender.AppendRow(cells(items[i])...)
	}
	return db, errors.Join(err, appender.Close(), conn.Close())
}

func loadPetitionsDuckDB(ctx context.Context, petitions []workload.Petition) (*sql.DB, error) {
	return loadDuckDB(ctx, "petitions", "locale TINYINT, country TINYINT, campaign SMALLINT, active TINYINT", petitions, func(p workload.Petition) []driver.Value {
		campaign, active := driver.Value(nil), int8(0)
		if p.Campaign != workload.NoCampaign {
			campaign = int16(p.Campaign)
		}
		if p.Active {
			active = 1
		}
		return []driver.Value{int8(p.Locale), int8(p.Country), campaign, active}
	})
}
