package workload

import (
	"context"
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

// A Network is the data of the feed workload. Every author follows 20 random authors. The readers
// are extra users, who post nothing.
type Network struct {
	Authors int
	Posts   []Post
	Readers []Reader
	Read    time.Time // the time up to which the readers have read
}

// FeedSize is how many posts a page of a feed has.
const FeedSize = 10

// NewNetwork returns n posts by 100,000 authors, or by fewer if they would have under 12 posts each.
// In a skewed network, authors are drawn by Zipf's law, so author 0 posts the most, and a tenth of
// the authors are dormant: they post nothing after the first fifth of the posts.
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
		seconds := 1_500_000_000 + 10*int64(i) + random.Int64N(10)
		w.Posts[i] = Post{ID: int64(i + 1), Author: author, Created: time.Unix(seconds, 0).UTC()}
	}
	w.Read = w.Posts[n-n/100].Created

	// addReader adds a reader who follows the authors in always, and then random eligible authors up
	// to a total of follows. Author 0 is never picked at random.
	addReader := func(name string, follows int, eligible func(author int64) bool, always ...int64) {
		r := Reader{Name: name, ID: int64(w.Authors + len(w.Readers)), Follows: always}
		candidates := random.Perm(w.Authors)
		for _, author := range candidates {
			if len(r.Follows) >= follows {
				break
			}
			if author > 0 && eligible(int64(author)) {
				r.Follows = append(r.Follows, int64(author))
			}
		}
		w.Readers = append(w.Readers, r)
	}
	anyone := func(int64) bool { return true }
	addReader("10", 10, anyone)
	addReader("200", 200, anyone)
	addReader("10,000", w.Authors/10, anyone)
	if skewed {
		const prolificAuthor = 0
		activeAuthor := int64(w.Authors / 20 * 2) // An even number is never dormant.
		addReader("200, one prolific", 200, anyone, prolificAuthor)
		addReader("200 dormant", 200, dormant)
		addReader("10,000 dormant", w.Authors/10, dormant)
		addReader("10,000 dormant but one", w.Authors/10, dormant, activeAuthor)
	}
	return w
}

// Follows yields every follow in the network: the authors', and then the readers'.
func (w *Network) Follows(yield func(feed.Follow[int64], error) bool) {
	random := rand.New(rand.NewPCG(6, 1))
	for i := range 20 * int64(w.Authors) {
		follow := feed.Follow[int64]{Reader: i / 20, Author: random.Int64N(int64(w.Authors))}
		if !yield(follow, nil) {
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
	if err != nil {
		return s, err
	}
	s.Feed, err = feed.New[int64](s.Posts, "friends", "author", "created")
	return s, err
}

// Link loads the network's follows and its readers' read markers into a site.
func (w *Network) Link(ctx context.Context, s Site) error {
	if err := s.Load(ctx, w.Follows); err != nil {
		return err
	}
	for _, r := range w.Readers {
		if err := s.MarkRead(r.ID, w.Read); err != nil {
			return err
		}
	}
	return nil
}
