package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// loadPetitionsSQL returns a table of petitions with the given indexes and fresh statistics.
func loadPetitionsSQL(ctx context.Context, petitions []workload.Petition, indexes []string) (*sql.DB, error) {
	db, err := openSQLite(ctx, `CREATE TABLE petitions
		(id INTEGER PRIMARY KEY, locale INT, country INT, campaign INT, active INT, archived INT, weekly INT, created INT)`)
	if err != nil {
		return nil, err
	}
	err = insertAll(ctx, db, "petitions", petitions, func(p workload.Petition) []any {
		campaign := sql.Null[int64]{V: int64(p.Campaign), Valid: p.Campaign != workload.NoCampaign}
		return []any{p.ID, p.Locale, p.Country, campaign, p.Active, p.Archived, p.Weekly, p.Created.Unix()}
	})
	if err != nil {
		return nil, err
	}
	var statements strings.Builder
	for i, columns := range indexes {
		fmt.Fprintf(&statements, "CREATE INDEX index%d ON petitions (%s);", i, columns)
	}
	_, err = db.ExecContext(ctx, statements.String()+"ANALYZE")
	return db, err
}

var indexPerColumn = []string{"locale", "country", "campaign", "active", "archived", "weekly", "created"}

// indexPerShape returns, for each shape, the columns of a covering index that has its matches in order.
func indexPerShape(shapes []workload.Shape) (indexes []string) {
	for _, shape := range shapes {
		columns := slices.Clone(shape.Flags)
		for _, tag := range shape.Tags {
			columns = append(columns, tag.Field)
		}
		index := strings.Join(append(columns, shape.Score), ", ")
		if !slices.Contains(indexes, index) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func shapeQuerySQL(ctx context.Context, db *sql.DB, shape workload.Shape) (pageQuery, error) {
	var conditions []string
	for _, flag := range shape.Flags {
		conditions = append(conditions, flag+" = 1")
	}
	for _, tag := range shape.Tags {
		conditions = append(conditions, fmt.Sprintf("%s = %d", tag.Field, tag.Value))
	}
	order := fmt.Sprintf("%s DESC, id DESC LIMIT %d OFFSET %d", shape.Score, workload.PageSize, shape.Offset)
	return sqlQuery(ctx, db, "petitions WHERE "+strings.Join(conditions, " AND "), order)
}
