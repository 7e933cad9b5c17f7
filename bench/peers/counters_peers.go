package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
)

func dayKey(age int) string { return fmt.Sprint("day:", age) }

// loadRedis makes a set for each of the two tags, and a sorted set for each day of the week.
func (w *popularity) loadRedis(ctx context.Context, s *redisServer) error {
	pipe := s.Pipeline()
	for _, item := range w.items {
		if item.locale == 0 {
			pipe.SAdd(ctx, "locale:0", item.id)
		}
		if item.country == 0 {
			pipe.SAdd(ctx, "country:0", item.id)
		}
		var byDay [7]int
		for _, age := range item.ages {
			if age < weekSeconds {
				byDay[age/secondsPerDay]++
			}
		}
		for day, count := range byDay {
			if count > 0 {
				pipe.ZAdd(ctx, dayKey(day), redis.Z{Score: float64(count), Member: item.id})
			}
		}
		if pipe.Len() > 10_000 || item.id == int64(len(w.items)-1) {
			if _, err := pipe.Exec(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func topOfWeekRedis(ctx context.Context, s *redisServer) (counts []int64, err error) {
	var days []string
	for day := range 7 {
		days = append(days, dayKey(day))
	}
	pipe := s.Pipeline()
	pipe.ZUnionStore(ctx, "week", &redis.ZStore{Keys: days})
	pipe.ZInterStore(ctx, "result", &redis.ZStore{Keys: []string{"week", "locale:0", "country:0"}, Weights: []float64{1, 0, 0}})
	top := pipe.ZRevRangeWithScores(ctx, "result", 0, 19)
	_, err = pipe.Exec(ctx)
	for _, member := range top.Val() {
		counts = append(counts, int64(member.Score))
	}
	return counts, err
}

// loadPostgres gives the planner an index for each way round: from the items to their events, and from the
// week's events to their items.
func (w *popularity) loadPostgres(ctx context.Context, s *postgresServer) error {
	_, err := s.Exec(ctx, `CREATE UNLOGGED TABLE items (id int, locale int, country int); CREATE UNLOGGED TABLE events (item int, age int)`)
	if err != nil {
		return err
	}
	_, err = s.CopyFrom(ctx, pgx.Identifier{"items"}, []string{"id", "locale", "country"}, pgx.CopyFromSlice(len(w.items), func(i int) ([]any, error) {
		return []any{i, w.items[i].locale, w.items[i].country}, nil
	}))
	if err != nil {
		return err
	}
	item, next := 0, 0
	_, err = s.CopyFrom(ctx, pgx.Identifier{"events"}, []string{"item", "age"}, pgx.CopyFromFunc(func() ([]any, error) {
		for ; item < len(w.items); item++ {
			if ages := w.items[item].ages; next < len(ages) {
				next++
				return []any{item, ages[next-1]}, nil
			}
			next = 0
		}
		return nil, nil
	}))
	for _, statement := range []string{
		`CREATE UNIQUE INDEX ON items (locale, country, id)`,
		`CREATE INDEX ON events (item, age)`,
		`CREATE INDEX ON events (age) INCLUDE (item)`,
		`VACUUM ANALYZE`,
	} {
		if err == nil {
			_, err = s.Exec(ctx, statement)
		}
	}
	return err
}

func topOfWeekPostgres(ctx context.Context, s *postgresServer) ([]int64, error) {
	rows, err := s.Query(ctx, fmt.Sprintf(`
		SELECT count(*) FROM items JOIN events ON item = id
		WHERE locale = 0 AND country = 0 AND age < %d GROUP BY id ORDER BY 1 DESC LIMIT 20`, weekSeconds))
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}
