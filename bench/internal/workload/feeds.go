package workload

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// A Post is an item of the feed workload. Its time rises with its id.
type Post struct {
	ID, Author int64
	Created    time.Time
}

// A Reader is a user whose feed is measured. The newest hundredth of all posts are unread.
type Reader struct {
	Name    string
	ID      int64
	Follows []int64
}

// A Network is the feed workload: posts, and readers among users who each follow 20 others.
type Network struct {
	Authors int
	Posts   []Post
	Readers []Reader
	Read    time.Time // the readers' marker
}

// FeedSize is how many posts a page of a feed has.
const FeedSize = 10

// NewNetwork returns n posts by 100,000 authors, or by fewer if they would have under 12 posts each.
// If it is skewed, authors are drawn by Zipf's law, and a tenth fall silent after the first fifth.
func NewNetwork(n int, skewed bool) *Network {
	random := rand.New(rand.NewPCG(5, 1))
	w := &Network{Authors: min(100_000, n/12), Posts: make([]Post, n)}
	zipf := rand.NewZipf(random, 1.1, 1, uint64(w.Authors-1))
	dormant := func(author int64) bool { return skewed && author%10 == 9 }
	for i := range w.Posts {
		author := random.Int64N(int64(w.Authors))
		if skewed {
			author = int64(zipf.Uint64())
		}
		if i > n/5 && dormant(author) {
			author--
		}
		w.Posts[i] = Post{int64(i + 1), author, time.Unix(1_500_000_000+10*int64(i)+random.Int64N(10), 0).UTC()}
	}
	w.Read = w.Posts[n-n/100].Created

	reader := func(name string, follows int, suits func(author int64) bool, also ...int64) {
		r := Reader{Name: name, ID: int64(w.Authors + len(w.Readers)), Follows: also}
		for _, author := range random.Perm(w.Authors) {
			if len(r.Follows) < follows && author > 0 && suits(int64(author)) {
				r.Follows = append(r.Follows, int64(author))
			}
		}
		w.Readers = append(w.Readers, r)
	}
	anyone := func(int64) bool { return true }
	reader("10", 10, anyone)
	reader("200", 200, anyone)
	reader("10,000", w.Authors/10, anyone)
	if skewed {
		reader("200, one prolific", 200, anyone, 0)
		reader("200 dormant", 200, dormant)
		reader("10,000 dormant", w.Authors/10, dormant)
		reader("10,000 dormant but one", w.Authors/10, dormant, int64(w.Authors/20*2))
	}
	return w
}

// Follows yields the whole graph.
func (w *Network) Follows(yield func(feed.Follow[int64], error) bool) {
	random := rand.New(rand.NewPCG(6, 1))
	for i := range 20 * int64(w.Authors) {
		if !yield(feed.Follow[int64]{Reader: i / 20, Author: random.Int64N(int64(w.Authors))}, nil) {
			return
		}
	}
	for _, r := range w.Readers {
		for _, author := range r.Follows {
			if !yield(feed.Follow[int64]{Reader: r.ID, Author: author}, nil) {
				return
			}
		}
	}
}

// A Site is the feed workload's collection and feed.
type Site struct {
	Posts *engine.Collection[Post, int64]
	*feed.Feed[int64, int64]
}

// DefineSite defines the feed workload's collection and feed.
func DefineSite(db *engine.DB) (s Site, err error) {
	s.Posts, err = engine.Define(db, "posts", func(p Post) int64 { return p.ID },
		engine.Tag("author", func(p Post) int64 { return p.Author }),
		engine.Time("created", func(p Post) time.Time { return p.Created }))
	if err == nil {
		s.Feed, err = feed.New[int64](s.Posts, "friends", "author", "created")
	}
	return s, err
}

// Link gives a site the network's follows and markers.
func (w *Network) Link(ctx context.Context, s Site) error {
	err := s.Load(ctx, w.Follows)
	for _, r := range w.Readers {
		err = errors.Join(err, s.MarkRead(r.ID, w.Read))
	}
	return err
}
