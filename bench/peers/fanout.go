package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// fanout measures what a post costs to write and to keep, beside copying its id into a Redis sorted
// set for each follower. Neither side writes to a disk.
func fanout(ctx context.Context, r run) error {
	server, err := startRedis(ctx, r.dir)
	if err != nil {
		return err
	}
	defer server.stop()
	network := workload.NewNetwork(r.items/5*6, false)
	r.printf("%d posts by one author, after %d others in Shortlist and none in Redis %s\n\n", fannedPosts, len(network.Posts), server.info(ctx, "Server", "redis_version"))
	r.header("Followers", "Shortlist, a post", "Heap a post", "Redis, a post", "Memory a post")
	for _, followers := range []int{0, 200, network.Authors / 10} {
		if err := r.fanoutTo(ctx, server, network, followers); err != nil {
			return err
		}
	}
	return nil
}

const fannedPosts = 300

func (r run) fanoutTo(ctx context.Context, server *redisServer, network *workload.Network, followers int) error {
	site, err := workload.DefineSite(engine.OpenMemory())
	if err != nil {
		return err
	}
	last := network.Posts[len(network.Posts)-1]
	post := workload.Post{ID: last.ID, Author: int64(network.Authors), Created: last.Created}
	err = errors.Join(site.Follow(-1, -2), server.FlushAll(ctx).Err())
	for reader := 0; reader < followers && err == nil; reader++ {
		err = site.Follow(int64(reader), post.Author)
	}
	empty, memoryErr := server.memory(ctx)
	if err := errors.Join(err, memoryErr); err != nil {
		return err
	}

	ours, theirs := make(samples, fannedPosts), make(samples, fannedPosts)
	posts := make([]workload.Post, fannedPosts)
	heap, err := heapGrowth(func() error {
		err := site.Posts.Rebuild(ctx, engine.Slice(network.Posts))
		runtime.GC()
		for i := 0; i < fannedPosts && err == nil; i++ {
			post.ID, post.Created = post.ID+1, post.Created.Add(time.Second)
			posts[i] = post
			ours[i], err = timed(func() error { return site.Posts.Put(post) })
		}
		return err
	})
	for i := 0; i < fannedPosts && err == nil; i++ {
		theirs[i], err = timed(func() error { return server.fanOut(ctx, posts[i], followers) })
	}
	loaded, memoryErr := server.memory(ctx)
	page, pageErr := site.Page(ctx, 0, engine.Query{})
	copies, copiesErr := server.ZRangeArgs(ctx, redis.ZRangeArgs{Key: "feed:0", Start: 0, Stop: 19, Rev: true}).Result()
	if err := errors.Join(err, memoryErr, pageErr, copiesErr); err != nil {
		return err
	}
	if fmt.Sprint(page.IDs) != fmt.Sprint(copies) {
		return fmt.Errorf("the feeds differ: ours is %v and theirs %v", page.IDs, copies)
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	cells := []string{strconv.Itoa(followers), duration(ours.median()), figure(float64(heap)/float64(len(network.Posts)+fannedPosts)) + " bytes", "", ""}
	if followers > 0 {
		cells[3], cells[4] = beside(theirs.median(), ours.median()), figure(float64(loaded-empty)/fannedPosts/1e3)+" kB"
	}
	r.row(cells...)
	return nil
}

func (s *redisServer) fanOut(ctx context.Context, post workload.Post, followers int) error {
	pipeline := s.Pipeline()
	for reader := range followers {
		pipeline.ZAdd(ctx, "feed:"+strconv.Itoa(reader), redis.Z{Score: float64(post.Created.Unix()), Member: post.ID})
	}
	_, err := pipeline.Exec(ctx)
	return err
}
