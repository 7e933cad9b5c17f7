package replica

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
)

func TestOnlyALeaderThatHasJustHeardFromAMajorityIsBelieved(t *testing.T) {
	const now, old, never = time.Millisecond, time.Minute, 0
	for name, test := range map[string]struct {
		leader string
		heard  []time.Duration // from the nodes b, c and so on
		want   bool
	}{
		"two of three":        {"a", []time.Duration{now, old}, true},
		"three of five":       {"a", []time.Duration{now, old, now, never}, true},
		"one of three":        {"a", []time.Duration{old, old}, false},
		"two of four":         {"a", []time.Duration{now, old, old}, false},
		"peers never heard":   {"a", []time.Duration{never, never}, false},
		"no leader":           {"", []time.Duration{now, now}, false},
		"a follower's answer": {"b", []time.Duration{now, now}, false},
	} {
		info := &jetstream.StreamInfo{Cluster: &jetstream.ClusterInfo{Leader: test.leader}}
		for i, active := range test.heard {
			info.Cluster.Replicas = append(info.Cluster.Replicas, &jetstream.PeerInfo{Name: string(rune('b' + i)), Active: active})
		}
		assert.Equal(t, test.want, followedWithin(info, time.Second), name)
	}
}

func TestOneFastClockDoesNotAgeTheObjects(t *testing.T) {
	now := time.Now()
	at := func(offset time.Duration) int64 { return now.Add(offset).UnixNano() }
	const fast = 24 * time.Hour
	for _, times := range [][3]int64{{at(0), at(fast), at(fast)}, {at(fast), at(0), at(fast)}, {at(fast), at(fast), at(0)}} {
		oldest := snapshot{Point: streamPoint{Time: times[0]}, Blob: blob{Stored: times[1]}}
		newest := snapshot{Blob: blob{Stored: times[2]}}
		assert.WithinDuration(t, now.Add(-2*time.Hour), deadBefore(oldest, newest), 0)
	}
}
