package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// loadDuckDB returns a database with one table in memory, which DuckDB scans on every core. To be fair
// to DuckDB, columns should have the narrowest types that hold the data.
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
	for _, item := range items {
		err = appender.AppendRow(cells(item)...)
		if err != nil {
			break
		}
	}
	return db, errors.Join(err, appender.Close(), conn.Close())
}

func loadPetitionsDuckDB(ctx context.Context, petitions []workload.Petition) (*sql.DB, error) {
	const columns = "id INTEGER, locale TINYINT, country TINYINT, campaign SMALLINT, active TINYINT, archived TINYINT, weekly INTEGER, created UINTEGER"
	flag := map[bool]int8{true: 1}
	return loadDuckDB(ctx, "petitions", columns, petitions, func(p workload.Petition) []driver.Value {
		var campaign driver.Value
		if p.Campaign != workload.NoCampaign {
			campaign = int16(p.Campaign)
		}
		return []driver.Value{int32(p.ID), int8(p.Locale), int8(p.Country), campaign, flag[p.Active], flag[p.Archived], int32(p.Weekly), uint32(p.Created.Unix())}
	})
}

const respondentColumns = "survey SMALLINT, country TINYINT, age TINYINT, rating TINYINT, yes TINYINT"

func respondentRow(p workload.Respondent) []driver.Value {
	if !p.Rated {
		return []driver.Value{int16(p.Survey.ID), int8(p.Country), p.Age, nil, nil}
	}
	return []driver.Value{int16(p.Survey.ID), int8(p.Country), p.Age, p.Rating, p.YesNo}
}

func loadRespondentsDuckDB(ctx context.Context, people []workload.Respondent) (*sql.DB, error) {
	return loadDuckDB(ctx, "respondents", respondentColumns, people, respondentRow)
}
