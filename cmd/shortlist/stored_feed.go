package main

import (
	"context"
	"iter"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/feed"
)

// followSource yields follows. In a feed of topics, the Author of each is the topic.
type followSource = iter.Seq2[feed.Follow[string], error]

// A storedFeed is a feed of either sort, for export and import.
type storedFeed struct {
	*feed.Timeline[string, string]
	follows func() followSource
	load    func(context.Context, followSource) error
}

func openFeed(db *engine.DB, collection string, stats engine.FeedStats) (storedFeed, error) {
	if stats.Topics {
		return openTopics(db, collection, stats)
	}
	f, err := feed.Named(db, collection, stats.Name, stats.Field)
	if err != nil {
		return storedFeed{}, err
	}
	return storedFeed{Timeline: &f.Timeline, follows: f.Follows, load: f.Load}, nil
}

func openTopics(db *engine.DB, collection string, stats engine.FeedStats) (storedFeed, error) {
	type subscription = feed.Subscription[string, string]
	f, err := feed.NamedTopics(db, collection, stats.Name, stats.Field)
	if err != nil {
		return storedFeed{}, err
	}
	follows := func() followSource {
		return convert(f.Follows(), func(s subscription) feed.Follow[string] {
			return feed.Follow[string]{Reader: s.Reader, Author: s.Topic}
		})
	}
	load := func(ctx context.Context, source followSource) error {
		return f.Load(ctx, convert(source, func(follow feed.Follow[string]) subscription {
			return subscription{Reader: follow.Reader, Topic: follow.Author}
		}))
	}
	return storedFeed{Timeline: &f.Timeline, follows: follows, load: load}, nil
}

func convert[From, To any](source iter.Seq2[From, error], to func(From) To) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		for element, err := range source {
			if !yield(to(element), err) {
				return
			}
		}
	}
}
