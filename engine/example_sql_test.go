package engine_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"

	"github.com/shortlist/shortlist/engine"
)

func ExampleSQL() {
	ctx := context.Background()
	database := sql.OpenDB(cannedTable{}) // stands in for sql.Open with your driver
	scan := func(rows *sql.Rows) (p Petition, err error) {
		err = rows.Scan(&p.ID, &p.Weekly)
		return p, err
	}
	source := engine.SQL(ctx, database, scan, "SELECT id, weekly FROM petitions WHERE locale = ?", "fr-FR")

	petitions := definePetitions(engine.OpenMemory())
	check(petitions.Rebuild(ctx, source))
	printIDs(petitions, engine.Query{Order: engine.Desc("weekly")})
	check(database.Close())
	// Output: [3 1]
}

// A cannedTable is a driver that answers every query with the same two rows.
type cannedTable struct {
	driver.Connector
	driver.Conn
	rows [][]driver.Value
}

func (c cannedTable) Connect(context.Context) (driver.Conn, error) { return c, nil }

func (cannedTable) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return &cannedTable{rows: [][]driver.Value{{int64(1), int64(40)}, {int64(3), int64(75)}}}, nil
}

func (cannedTable) Columns() []string { return []string{"id", "weekly"} }

func (cannedTable) Close() error { return nil }

func (c *cannedTable) Next(row []driver.Value) error {
	if len(c.rows) == 0 {
		return io.EOF
	}
	copy(row, c.rows[0])
	c.rows = c.rows[1:]
	return nil
}
