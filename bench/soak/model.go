package main

import (
	"iter"
	"maps"
	"strconv"
	"time"

	"github.com/shortlist/shortlist/engine"
)

const (
	batch         = 40  // posts that a step puts, deletes and votes for
	topicPosts    = 200 // consecutive posts with one topic
	activeAuthors = 500 // authors posting at any time; one leaves and one arrives at each step
	locales       = 12
	users         = 1000 // users with follows at any time
	followed      = 20   // authors that each user follows
)

// A post is an item of the model. All its values are computed from its id, except that it gets one
// more vote halfway between its insertion and its deletion.
type post struct {
	id    int64
	votes int64
}

func (p post) author() int64      { return p.id/batch + p.hash(1)%activeAuthors }
func (p post) topic() int64       { return p.id / topicPosts }
func (p post) locale() int64      { return p.hash(2) % locales }
func (p post) active() bool       { return p.hash(3)%4 != 0 }
func (p post) labels() []int64    { return []int64{p.id / 3, -1 - p.id/1000} }
func (p post) title() string      { return "post " + strconv.FormatInt(p.hash(4), 36) }
func (p post) created() time.Time { return time.UnixMilli(1_600_000_000_000 + p.id) }

// answers returns the post's dynamic field. The values keep changing but there are only eight names,
// because the engine keeps a name after its last item is deleted, which would look like a leak.
func (p post) answers() iter.Seq2[string, int64] {
	return maps.All(map[string]int64{strconv.FormatInt(p.hash(5)%8, 10): p.id / 500})
}

// hash returns a non-negative pseudo-random number that depends only on the id and the salt.
func (p post) hash(salt uint64) int64 {
	x := (uint64(p.id)<<3 | salt) * 0x9e3779b97f4a7c15
	return int64((x ^ x>>32) * 0xd6e8feb86659fd93 >> 33)
}

func define(db *engine.DB) (*engine.Collection[post, int64], error) {
	return engine.Define(db, "posts", func(p post) int64 { return p.id },
		engine.Tag("author", post.author),
		engine.Tag("topic", post.topic),
		engine.Tag("locale", post.locale),
		engine.Flag("active", post.active),
		engine.Tags("label", post.labels),
		engine.Text("title", post.title),
		engine.Time("created", post.created),
		engine.Number("votes", func(p post) int64 { return p.votes }),
		engine.Dynamic("q", post.answers),
	)
}

// A window is the expected content of the collection after some step: the posts with ids from first
// up to, but not including, end. The lowest id in a view therefore tells a reader everything that
// the view must hold, however many steps the writer has made since.
type window struct{ first, end int64 }

func (c config) window(step int64) window {
	first := step * batch
	return window{first: first, end: first + c.items}
}

// middle returns the id of the first post that has not had its extra vote.
func (w window) middle() int64 { return (w.first + w.end) / 2 }

func (w window) post(id int64) post {
	p := post{id: id}
	p.votes = p.hash(6) % 100
	if id < w.middle() {
		p.votes++
	}
	return p
}

// newest yields the posts, newest first.
func (w window) newest(yield func(post) bool) {
	for id := w.end - 1; id >= w.first; id-- {
		if !yield(w.post(id)) {
			return
		}
	}
}

// authorsOf returns the authors that a user follows, in ascending order. User n joins at step n, and
// follows authors who are posting at that step.
func (c config) authorsOf(user int64) []int64 {
	authors := make([]int64, followed)
	for i := range authors {
		authors[i] = c.window(user).end/batch + int64(i)*activeAuthors/followed
	}
	return authors
}

// lastRead returns the post at which a user's read marker is set.
func (c config) lastRead(user int64) post { return post{id: c.window(user).end - c.items/10} }
