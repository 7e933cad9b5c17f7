package engine

import (
	"time"

	"github.com/shortlist/shortlist/engine/internal/link"
	"github.com/shortlist/shortlist/engine/internal/state"
	"github.com/shortlist/shortlist/engine/internal/store"
	"github.com/shortlist/shortlist/index"
)

// Stats describes a database at one moment.
type Stats struct {
	Collections []CollectionStats `json:"collections"`
	// FileBytes is the length of the file, free space included.
	FileBytes int64 `json:"fileBytes"`
	// BackgroundErrors counts, since Open, the failures that no caller was waiting for: those of
	// checkpoints, compactions, expiries, recurring rebuilds, and saves within a loss window.
	BackgroundErrors int `json:"backgroundErrors"`
	// LastError is the latest of those, or nil, and LastErrorAt is when it happened.
	LastError   error     `json:"-"`
	LastErrorAt time.Time `json:"lastErrorAt,omitzero"`
}

// CollectionStats describes one collection.
type CollectionStats struct {
	Name  string `json:"name"`
	Items int    `json:"items"`
	// IDType is "integer", "unsigned integer", "string" or "UUID".
	IDType string       `json:"idType"`
	Fields []FieldStats `json:"fields"`
	Feeds  []FeedStats  `json:"feeds"`
	// Links counts the links of harmonization, between values and between measures.
	Links int `json:"links"`
	// Bytes estimates the heap held by the ids, fields and links.
	Bytes int `json:"bytes"`
	// SnapshotBytes and LogBytes are its share of the file: the last snapshot, and the writes since.
	SnapshotBytes int64 `json:"snapshotBytes"`
	LogBytes      int64 `json:"logBytes"`
	// LastRebuild is zero if there never was one. LastCheckpoint is zero if there was none since Open.
	LastRebuild    time.Time `json:"lastRebuild,omitzero"`
	LastCheckpoint time.Time `json:"lastCheckpoint,omitzero"`
	// Rebuilding is set during a rebuild, and Checkpointing while the log is folded into a new snapshot.
	Rebuilding    bool `json:"rebuilding"`
	Checkpointing bool `json:"checkpointing"`
	// Compacting is set while the gaps left by deleted items are being closed.
	Compacting bool `json:"compacting"`
	// Mirrors are those that this process runs for the collection's items and feeds.
	Mirrors []MirrorStats `json:"mirrors,omitempty"`
}

// MirrorStats is the status of a mirror, which package mirror documents, in a form fit for JSON.
type MirrorStats struct {
	// Feed is the feed whose follows it keeps in step. It is empty for the mirror of the items.
	Feed        string    `json:"feed,omitempty"`
	Following   bool      `json:"following"`
	Loading     bool      `json:"loading"`
	LagSeconds  float64   `json:"lagSeconds"`
	LastError   string    `json:"lastError,omitempty"`
	LastErrorAt time.Time `json:"lastErrorAt,omitzero"`
	// LeftOut says of each item which it is, and why.
	LeftOut []string `json:"leftOut"`
}

// FieldStats describes one field.
type FieldStats struct {
	// Name is the prefix, for a dynamic field.
	Name string `json:"name"`
	// Kind is the function that defined it, in lower case, such as "tag" or "number".
	Kind string `json:"kind"`
	// Built is false while the field answers [ErrNotBuilt].
	Built bool `json:"built"`
	// Items counts those with a value, and Values the distinct values of a tag or flag.
	Items  int `json:"items"`
	Values int `json:"values"`
	// Names counts those of a dynamic field, whose Items and Values cover them all.
	Names int `json:"names,omitzero"`
	// Bytes estimates the heap held by the field. A counter's includes its windows and decays.
	Bytes int `json:"bytes"`
}

// FeedStats describes one feed that has been written to.
type FeedStats struct {
	Name string `json:"name"`
	// Field is the one that has the posts' authors.
	Field string `json:"field"`
	// Topics is set for a feed of topics.
	Topics bool `json:"topics,omitempty"`
	// Follows counts the pairs of a reader and an author, and Markers the readers who have a read marker.
	Follows int `json:"follows"`
	Markers int `json:"markers"`
	// Bytes estimates the heap held by both.
	Bytes int `json:"bytes"`
}

// Stats describes the database. It visits every set, so it suits a status page and not every request.
func (db *DB) Stats() Stats {
	all, failures := db.store.Status()
	stats := Stats{
		Collections:      make([]CollectionStats, len(all)),
		FileBytes:        db.store.FileBytes(),
		BackgroundErrors: failures.Count,
		LastError:        failures.Last,
		LastErrorAt:      failures.At,
	}
	for i, status := range all {
		stats.Collections[i] = collectionStats(status)
	}
	return stats
}

func collectionStats(status store.Status) CollectionStats {
	v := status.Version
	stats := CollectionStats{
		Name:           status.Name,
		Items:          v.Live.Len(),
		IDType:         v.Schema.ID.String(),
		Fields:         make([]FieldStats, 0, len(v.Fields)),
		Feeds:          []FeedStats{},
		Bytes:          v.IDs.Bytes() + v.Live.Bytes(),
		SnapshotBytes:  status.SnapshotBytes,
		LogBytes:       status.LogBytes,
		LastRebuild:    v.Built,
		LastCheckpoint: status.LastCheckpoint,
		Rebuilding:     status.Rebuilding,
		Checkpointing:  status.Checkpointing,
		Compacting:     status.Compacting,
	}
	for i := range v.Fields {
		f := fieldStats(&v.Fields[i], status.Usable)
		stats.Fields = append(stats.Fields, f)
		stats.Bytes += f.Bytes
		members, _ := v.Fields[i].MemberDefs() // Its schema has checked them.
		for _, member := range members {
			stats.Fields = append(stats.Fields, FieldStats{Name: member.Name, Kind: member.Kind.Name, Built: f.Built, Items: f.Items})
		}
	}
	for _, f := range v.Undeclared {
		stats.Bytes += f.Index.Bytes()
	}
	for _, m := range status.Mirrors {
		stats.Mirrors = append(stats.Mirrors, mirrorStats(m.Report()))
	}
	for _, set := range v.Links {
		bytes := set.Bytes()
		stats.Bytes += bytes
		if set.Kind != link.Follows {
			stats.Links += set.Len()
			continue
		}
		stats.Feeds = append(stats.Feeds, FeedStats{
			Name:    set.Name,
			Field:   set.Field,
			Topics:  set.HasTopics(),
			Follows: set.Len(),
			Markers: set.Markers.Readers.Len(),
			Bytes:   bytes,
		})
	}
	return stats
}

func mirrorStats(report store.MirrorReport) MirrorStats {
	stats := MirrorStats{
		Feed:        report.Feed,
		Following:   report.Following,
		Loading:     report.Loading,
		LagSeconds:  report.Lag.Seconds(),
		LastErrorAt: report.LastErrorAt,
		LeftOut:     make([]string, len(report.LeftOut)),
	}
	if report.LastError != nil {
		stats.LastError = report.LastError.Error()
	}
	for i, cause := range report.LeftOut {
		stats.LeftOut[i] = cause.Error()
	}
	return stats
}

func fieldStats(f *state.Field, usable bool) FieldStats {
	stats := FieldStats{Name: f.Name, Kind: f.Kind.Name, Built: usable && !f.Unbuilt, Bytes: f.Index.Bytes()}
	group := f.Group()
	if group == nil {
		stats.Items = f.Reader().Members().Len()
		stats.Values = f.Reader().DistinctValues()
		return stats
	}
	var members index.Scratch
	for named := range group.All {
		members.Add(named.Members())
		stats.Values += named.DistinctValues()
	}
	stats.Items = members.Dense().Len()
	stats.Names = group.Len()
	return stats
}
