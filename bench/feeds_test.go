package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

func measure[T any](b *testing.B, name string, call func() (T, error)) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := call(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkFeeds(b *testing.B) {
	for _, authors := range []string{"uniform", "skewed"} {
		b.Run(authors, func(b *testing.B) {
			ctx, network := b.Context(), workload.NewNetwork(*items/5*6, authors == "skewed")
			site, err := workload.DefineSite(engine.OpenMemory())
			require.NoError(b, err)
			require.NoError(b, site.Posts.Rebuild(ctx, engine.Slice(network.Posts)))
			require.NoError(b, network.Link(ctx, site))
			q := engine.Query{Limit: workload.FeedSize, SkipTotal: true}
			capped := q
			capped.Cap = engine.Cap{Field: "author", Max: 2, Per: time.Hour}
			for _, r := range network.Readers {
				measure(b, "page/"+r.Name, func() (engine.Page[int64], error) { return site.Page(ctx, r.ID, q) })
				measure(b, "capped/"+r.Name, func() (engine.Page[int64], error) { return site.Page(ctx, r.ID, capped) })
				measure(b, "total/"+r.Name, func() (engine.Page[int64], error) { return site.Page(ctx, r.ID, engine.Query{Limit: q.Limit}) })
				measure(b, "unread/"+r.Name, func() (int, error) { return site.Unread(ctx, r.ID) })
				find(b, "listed/"+r.Name, site.Posts, engine.Query{Where: engine.Is("author", r.Follows...), Order: engine.Desc("created"), Limit: q.Limit, SkipTotal: true})
			}
		})
	}
}
