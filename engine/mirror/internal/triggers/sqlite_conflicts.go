package triggers

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shortlist/shortlist/engine/mirror/internal/capture"
)

// conflicts returns, for each of the table's unique keys, a condition for the rows that have the NEW row's
// key. It leaves out a key that has the ID column, since a row that conflicts on it is the same item's.
func (t sqliteTable) conflicts(ctx context.Context, db *sql.DB) ([]string, error) {
	var conditions []string
	if rowID := cmp.Or(t.rowIDAlias, "rowid"); t.rowID && rowID != t.id {
		conditions = append(conditions, fmt.Sprintf("%s = NEW.%[1]s", capture.Quote(rowID)))
	}
	indexes, err := t.uniqueIndexes(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("look up the indexes of %q: %w", t.name, err)
	}
	for _, index := range indexes {
		if !slices.Contains(index.keys, sqliteKey{column: t.id, collation: "BINARY"}) {
			conditions = append(conditions, index.condition(t.columns))
		}
	}
	return conditions, nil
}

type sqliteIndex struct {
	keys []sqliteKey
	// definition is the CREATE INDEX statement. An index that a constraint made has none.
	definition string
}

type sqliteKey struct {
	column    string // "" for an expression
	collation string
}

func (t sqliteTable) uniqueIndexes(ctx context.Context, db *sql.DB) ([]sqliteIndex, error) {
	rows, err := queryAll(ctx, db, `
		SELECT k.seqno, k.name, k.coll, (SELECT sql FROM sqlite_master WHERE type = 'index' AND name = i.name)
		FROM pragma_index_list(?) i, pragma_index_xinfo(i.name) k
		WHERE i."unique" AND k.key ORDER BY i.name, k.seqno`, t.name)
	var indexes []sqliteIndex
	for _, row := range rows {
		if place, _ := strconv.Atoi(row[0]); place == 0 {
			indexes = append(indexes, sqliteIndex{definition: row[3]})
		}
		last := &indexes[len(indexes)-1]
		last.keys = append(last.keys, sqliteKey{column: row[1], collation: strings.ToUpper(row[2])})
	}
	return indexes, err
}

// condition returns the condition for the rows that have the NEW row's key, in a form that uses the index.
func (index sqliteIndex) condition(columns []string) string {
	expressions, where := parseCreateIndex(index.definition)
	var terms []string
	for i, key := range index.keys {
		stored := capture.Quote(key.column)
		incoming := "NEW." + stored
		if key.column == "" {
			stored = "(" + expressions[i] + ")"
			incoming = "(SELECT " + expressions[i] + " FROM " + newRow(columns, expressions[i]) + ")"
		}
		terms = append(terms, stored+" = "+incoming+" COLLATE "+capture.Quote(key.collation))
	}
	if where != "" {
		terms = append(terms, "("+where+")")
	}
	return strings.Join(terms, " AND ")
}

// newRow returns a subquery in which the columns that an expression may use have their NEW values. Naming
// the others too would keep them from being dropped.
func newRow(columns []string, expression string) string {
	values := []string{"NULL"}
	for _, column := range columns {
		unquoted, _, _ := strings.Cut(column, `"`)
		if strings.Contains(strings.ToLower(expression), strings.ToLower(unquoted)) {
			values = append(values, fmt.Sprintf("NEW.%s AS %[1]s", capture.Quote(column)))
		}
	}
	return "(SELECT " + strings.Join(values, ", ") + ")"
}

var (
	// sqlToken matches a comment, anything in quotes, or one character.
	sqlToken  = regexp.MustCompile("(?s)--[^\n]*|/\\*.*?\\*/|'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]|.")
	sortOrder = regexp.MustCompile(`(?i)\b(ASC|DESC)$`)
)

// parseCreateIndex returns the keys of an index, and the condition of a partial one. SQLite has those only
// in the statement's text.
func parseCreateIndex(statement string) (keys []string, where string) {
	var text strings.Builder
	depth := 0
	listEnded := false
	endKey := func() {
		keys = append(keys, strings.TrimSpace(sortOrder.ReplaceAllString(strings.TrimSpace(text.String()), "")))
		text.Reset()
	}
	for _, token := range sqlToken.FindAllString(statement, -1) {
		switch {
		case strings.HasPrefix(token, "--"), strings.HasPrefix(token, "/*"):
			text.WriteString(" ")
		case listEnded:
			text.WriteString(token)
		case token == "(" && depth == 0:
			depth = 1
			text.Reset()
		case token == "," && depth == 1:
			endKey()
		case token == ")" && depth == 1:
			endKey()
			listEnded = true
		case token == "(":
			depth++
			text.WriteString(token)
		case token == ")":
			depth--
			text.WriteString(token)
		default:
			text.WriteString(token)
		}
	}
	if rest := strings.TrimSpace(text.String()); len(rest) > len("WHERE") {
		where = strings.TrimSpace(rest[len("WHERE"):])
	}
	return keys, where
}
