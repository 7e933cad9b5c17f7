package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// loadPetitionsDuckDB returns a table in memory, in the narrowest types, that DuckDB scans with every core.
func loadPetitionsDuckDB(ctx context.Context, petitions []workload.Petition) (*sql.DB, error) {
	connector, err := duckdb.NewConnector("", nil)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(connector)
	if _, err := db.ExecContext(ctx, "CREATE TABLE petitions (locale TINYINT, country TINYINT, campaign SMALLINT, active TINYINT)"); err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	appender, err := duckdb.NewAppenderFromConn(conn, "", "petitions")
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(petitions) && err == nil; i++ {
		p, campaign, active := petitions[i], driver.Value(nil), int8(0)
		if p.Campaign != workload.NoCampaign {
			campaign = int16(p.Campaign)
		}
		if p.Active {
			active = 1
		}
		err = appender.AppendRow(int8(p.Locale), int8(p.Country), campaign, active)
	}
	return db, errors.Join(err, appender.Close(), conn.Close())
}
