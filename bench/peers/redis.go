package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// A redisServer is a redis-server process that this program started. It listens only on a Unix socket.
type redisServer struct {
	*redis.Client
	process *exec.Cmd
	members []string // see nameMembers
	ids     map[string]int64
}

// startRedis starts a server in dir, and returns once it has loaded whatever is saved there.
func startRedis(ctx context.Context, dir string) (*redisServer, error) {
	socket := filepath.Join(dir, "redis.sock")
	s := &redisServer{process: exec.CommandContext(ctx, "redis-server",
		"--port", "0", "--unixsocket", socket, "--dir", dir, "--save", "",
		"--lazyfree-lazy-server-del", "yes", // Redis then frees a replaced result outside the timed call.
	)}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	s.Client = redis.NewClient(&redis.Options{Network: "unix", Addr: socket, ReadTimeout: 10 * time.Minute, MaxRetries: -1, PoolSize: 64})
	deadline := time.Now().Add(5 * time.Minute)
	for {
		err := s.checkReady(ctx, socket)
		if err == nil {
			return s, nil
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			s.stop()
			return nil, fmt.Errorf("redis-server did not start: %w", err)
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// checkReady returns an error until the server has made its socket and loaded its data.
func (s *redisServer) checkReady(ctx context.Context, socket string) error {
	if _, err := os.Stat(socket); err != nil {
		return err
	}
	return s.DBSize(ctx).Err()
}

// stop ends the server. It ignores errors, because the server's data is thrown away.
func (s *redisServer) stop() {
	_ = s.Close()
	_ = s.process.Process.Signal(os.Interrupt)
	_ = s.process.Wait()
}

func (s *redisServer) info(ctx context.Context, section, name string) string {
	return s.InfoMap(ctx, section).Item(section, name)
}

func (s *redisServer) memory(ctx context.Context) (int64, error) {
	return strconv.ParseInt(s.info(ctx, "Memory", "used_memory"), 10, 64)
}
