package main

import (
	"context"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// setsOf returns the names of the plain sets that hold a petition.
func setsOf(p workload.Petition) []string {
	sets := []string{workload.Tag{Field: "locale", Value: p.Locale}.SetName(), workload.Tag{Field: "country", Value: p.Country}.SetName()}
	if p.Campaign != workload.NoCampaign {
		sets = append(sets, workload.Tag{Field: "campaign", Value: p.Campaign}.SetName())
	}
	if p.Active {
		sets = append(sets, "active")
	}
	if p.Archived {
		sets = append(sets, "archived")
	}
	return sets
}

// nameMembers makes the server store each petition as the member members[id-1]. If members is nil, a
// petition is stored as its id in decimal.
func (s *redisServer) nameMembers(members []string) {
	s.members = members
	s.ids = make(map[string]int64, len(members))
	for i, member := range members {
		s.ids[member] = int64(i + 1)
	}
}

func (s *redisServer) member(id int64) string {
	if s.members == nil {
		return strconv.FormatInt(id, 10)
	}
	return s.members[id-1]
}

// putPetitions writes petitions as one pipeline, with one command for each set that changes.
// If the petitions replace earlier ones, old[i] is the earlier version of petitions[i]. The caller must
// supply it, because Redis cannot look up the sets that hold an id.
func (s *redisServer) putPetitions(ctx context.Context, petitions, old []workload.Petition) error {
	added := map[string][]any{}
	removed := map[string][]any{}
	weekly := make([]redis.Z, len(petitions))
	created := make([]redis.Z, len(petitions))
	for i, p := range petitions {
		var before []string
		if old != nil {
			before = setsOf(old[i])
		}
		after := setsOf(p)
		for _, set := range before {
			if !slices.Contains(after, set) {
				removed[set] = append(removed[set], s.member(p.ID))
			}
		}
		for _, set := range after {
			if !slices.Contains(before, set) {
				added[set] = append(added[set], s.member(p.ID))
			}
		}
		weekly[i] = redis.Z{Score: float64(p.Weekly), Member: s.member(p.ID)}
		created[i] = redis.Z{Score: float64(p.Created.Unix()), Member: s.member(p.ID)}
	}
	pipeline := s.Pipeline()
	for set, ids := range removed {
		pipeline.SRem(ctx, set, ids...)
	}
	for set, ids := range added {
		pipeline.SAdd(ctx, set, ids...)
	}
	pipeline.ZAdd(ctx, "weekly", weekly...)
	pipeline.ZAdd(ctx, "created", created...)
	_, err := pipeline.Exec(ctx)
	return err
}

func (s *redisServer) loadPetitions(ctx context.Context, petitions []workload.Petition) error {
	for part := range slices.Chunk(petitions, 10_000) {
		if err := s.putPetitions(ctx, part, nil); err != nil {
			return err
		}
	}
	return nil
}

// intersect runs ZINTERSTORE and ZRANGE in one round trip. The plain sets get a weight of 0, so
// that they filter without changing the score.
func (s *redisServer) intersect(ctx context.Context, scores, sets []string, descending bool, offset, limit int) (answer, error) {
	weights := append(slices.Repeat([]float64{1}, len(scores)), make([]float64, len(sets))...)
	pipeline := s.Pipeline()
	total := pipeline.ZInterStore(ctx, "result", &redis.ZStore{Keys: slices.Concat(scores, sets), Weights: weights})
	page := pipeline.ZRangeArgs(ctx, redis.ZRangeArgs{Key: "result", Start: offset, Stop: offset + limit - 1, Rev: descending})
	if _, err := pipeline.Exec(ctx); err != nil {
		return answer{}, err
	}
	return s.answerOf(total.Val(), page.Val()), nil
}

func (s *redisServer) answerOf(total int64, page []string) answer {
	a := answer{total: int(total)}
	for _, member := range page {
		id, named := s.ids[member]
		if !named {
			id, _ = strconv.ParseInt(member, 10, 64) // A bad member is caught when the answers are compared.
		}
		a.ids = append(a.ids, id)
	}
	return a
}

func (s *redisServer) shapeQuery(ctx context.Context, shape workload.Shape) pageQuery {
	sets := slices.Clone(shape.Flags)
	for _, tag := range shape.Tags {
		sets = append(sets, tag.SetName())
	}
	return func() (answer, error) {
		return s.intersect(ctx, []string{shape.Score}, sets, true, shape.Offset, workload.PageSize)
	}
}
