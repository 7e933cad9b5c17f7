package main

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shortlist/shortlist/bench/internal/workload"
	"github.com/shortlist/shortlist/engine"
)

// fanout measures the time and memory that a new post costs. It compares Shortlist with fan-out on
// write in Redis, which copies the post's id into a sorted set for each follower. Neither side writes
// to a disk.
func fanout(ctx context.Context, r run) error {
	server, err := startRedis(ctx, r.dir)
	if err != nil {
		return err
	}
	defer server.stop()
	network := workload.NewNetwork(r.items/5*6, false)
	r.printf("%d posts by one author, after %d others in Shortlist and none in Redis %s\n\n", fanoutPosts, len(network.Posts), server.info(ctx, "Server", "redis_version"))
	r.header("Followers", "Shortlist, a post", "Heap a post", "Redis, a post", "Memory a post")
	for _, followers := range []int{0, 200, network.Authors / 10} {
		if err := r.fanoutTo(ctx, server, network, followers); err != nil {
			return err
		}
	}
	return nil
}

// fanoutPosts is the number of posts whose writes are timed.
const fanoutPosts = 300

// fanoutTo prints the row for an author with the given number of followers.
func (r run) fanoutTo(ctx context.Context, server *redisServer, network *workload.Network, followers int) error {
	site, err := workload.DefineSite(engine.OpenMemory())
	if err != nil {
		return err
	}
	last := network.Posts[len(network.Posts)-1]
	post := workload.Post{ID: last.ID, Author: int64(network.Authors), Created: last.Created}
	// With this unrelated follow, the feed holds some follows even if the author has no followers.
	if err := site.Follow(-1, -2); err != nil {
		return err
	}
	for reader := range int64(followers) {
		if err := site.Follow(reader, post.Author); err != nil {
			return err
		}
	}
	if err := server.FlushAll(ctx).Err(); err != nil {
		return err
	}
	empty, err := server.memory(ctx)
	if err != nil {
		return err
	}

	ours := make(samples, fanoutPosts)
	theirs := make(samples, fanoutPosts)
	posts := make([]workload.Post, fanoutPosts)
	heap, err := heapGrowth(func() (err error) {
		if err := site.Posts.Rebuild(ctx, engine.Slice(network.Posts)); err != nil {
			return err
		}
		runtime.GC()
		for i := range posts {
			post.ID++
			post.Created = post.Created.Add(time.Second)
			posts[i] = post
			ours[i], err = timed(func() error { return site.Posts.Put(post) })
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i := range posts {
		theirs[i], err = timed(func() error { return server.fanOut(ctx, posts[i], followers) })
		if err != nil {
			return err
		}
	}
	loaded, err := server.memory(ctx)
	if err != nil {
		return err
	}

	page, err := site.Page(ctx, 0, engine.Query{})
	if err != nil {
		return err
	}
	copies, err := server.ZRangeArgs(ctx, redis.ZRangeArgs{Key: "feed:0", Start: 0, Stop: 19, Rev: true}).Result()
	if err != nil {
		return err
	}
	if fmt.Sprint(page.IDs) != fmt.Sprint(copies) {
		return fmt.Errorf("the feeds differ: ours is %v and theirs %v", page.IDs, copies)
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	heapPerPost := float64(heap) / float64(len(network.Posts)+fanoutPosts)
	cells := []string{strconv.Itoa(followers), formatDuration(ours.median()), formatNumber(heapPerPost) + " bytes", "", ""}
	if followers > 0 {
		cells[3] = timeWithRatio(theirs.median(), ours.median())
		cells[4] = formatNumber(float64(loaded-empty)/fanoutPosts/1e3) + " kB"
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
