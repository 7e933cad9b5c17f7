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
	activeAuthors = 500 // those posting at any time; one leaves and one arrives at each step
	locales       = 12
	users         = 1000 // those with follows at any time
	followed      = 20   // authors that each user keeps
)

// A post's values all follow from its id, but for the vote that it gets half way through its life.
type post struct {
	id    int64
	votes int64
}

func (p post) author() int64      { return p.id/batch + p.mix(1)%activeAuthors }
func (p post) topic() int64       { return p.id / topicPosts }
func (p post) locale() int64      { return p.mix(2) % locales }
func (p post) active() bool       { return p.mix(3)%4 != 0 }
func (p post) labels() []int64    { return []int64{p.id / 3, -1 - p.id/1000} }
func (p post) title() string      { return "post " + strconv.FormatInt(p.mix(4), 36) }
func (p post) created() time.Time { return time.UnixMilli(1_600_000_000_000 + p.id) }

// answers has new values under the same few names, since a name is meant to outlive its items.
func (p post) answers() iter.Seq2[string, int64] {
	return maps.All(map[string]int64{strconv.FormatInt(p.mix(5)%8, 10): p.id / 500})
}

func (p post) mix(salt uint64) int64 {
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

// A window is the whole content after some steps: the posts with ids from first up to end. One id
// therefore tells a reader all that its view must hold, however the writer has moved on.
type window struct{ first, end int64 }

func (c config) window(step int64) window { return window{step * batch, step*batch + c.items} }

// middle is the first post that has not had its vote.
func (w window) middle() int64 { return (w.first + w.end) / 2 }

func (w window) post(id int64) post {
	p := post{id: id}
	if p.votes = p.mix(6) % 100; id < w.middle() {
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

// authorsOf returns whom a user follows. User n joins at step n, and picks among those posting then.
func (c config) authorsOf(user int64) []int64 {
	authors := make([]int64, followed)
	for i := range authors {
		authors[i] = c.window(user).end/batch + int64(i)*activeAuthors/followed
	}
	return authors
}

// lastRead returns the post at a user's marker.
func (c config) lastRead(user int64) post { return post{id: c.window(user).end - c.items/10} }
