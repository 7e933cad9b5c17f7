package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// A redisServer is a redis-server of our own, on a Unix socket only.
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
		"--lazyfree-lazy-server-del", "yes", // frees a replaced result off the clock
	)}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	s.Client = redis.NewClient(&redis.Options{Network: "unix", Addr: socket, ReadTimeout: 10 * time.Minute, MaxRetries: -1, PoolSize: 64})
	for deadline := time.Now().Add(5 * time.Minute); ; time.Sleep(2 * time.Millisecond) {
		_, err := os.Stat(socket)
		if err == nil {
			if err = s.DBSize(ctx).Err(); err == nil {
				return s, nil
			}
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			s.stop()
			return nil, fmt.Errorf("redis-server did not start: %w", err)
		}
	}
}

func (s *redisServer) stop() {
	_ = errors.Join(s.Close(), s.process.Process.Signal(os.Interrupt), s.process.Wait()) // its data is thrown away
}

func (s *redisServer) info(ctx context.Context, section, name string) string {
	return s.InfoMap(ctx, section).Item(section, name)
}

func (s *redisServer) memory(ctx context.Context) (int64, error) {
	return strconv.ParseInt(s.info(ctx, "Memory", "used_memory"), 10, 64)
}
