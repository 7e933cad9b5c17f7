package engine_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
)

// fuzzedVenues returns a small collection that has every kind of field.
func fuzzedVenues(f *testing.F) *engine.Collection[venue, int] {
	db := engine.OpenMemory()
	f.Cleanup(func() { require.NoError(f, db.Close()) })
	return writeVenues(f, db, 40)
}

// An address is refused as the visitor's mistake, or else it runs and can be written back.
func FuzzAddress(f *testing.F) {
	c := fuzzedVenues(f)
	allow := engine.Allow{
		Filter:    []string{"kind", "opened", "daily", "collated tag", "poll.0"},
		Order:     []string{"opened", "-hot", "collated text", "at@10,20"},
		Facets:    []engine.Facet{{Field: "kind"}, engine.Buckets("daily", 1, 5)},
		Search:    &engine.Search{Prefix: true, Typos: true},
		MaxOffset: 50,
	}
	f.Add("kind=k1&kind=k2&opened=1999-12-31T23:30..2000&order=-opened&order=-hot&limit=5&offset=2")
	f.Add("q=maple+-%222+maple%22&facet.kind=k0&facet.daily=1..5&daily=..3&poll.0=9&order=at@10,20&after=AQID")
	f.Fuzz(func(t *testing.T, address string) {
		values, _ := url.ParseQuery(address) // as http.Request does, which keeps the parameters that parse
		q, err := engine.FromURL(values, allow)
		if err != nil {
			require.ErrorIs(t, err, engine.ErrQuery)
			return
		}
		page, err := c.Find(t.Context(), q)
		if errors.Is(err, engine.ErrQuery) || errors.Is(err, engine.ErrCursor) {
			return
		}
		require.NoError(t, err)

		written, err := engine.ToURL(q, allow)
		require.NoError(t, err)
		q, err = engine.FromURL(written, allow)
		require.NoError(t, err)
		again, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		require.Equal(t, page, again)
	})
}

// Any text is a search. It can be ranked, paged, written as filter text and highlighted.
func FuzzSearch(f *testing.F) {
	f.Add(`maple "2 mapel" -groves zu`, "10 Maple Groves", uint8(3))
	f.Add("かめら l'ete", "東京 カメラ, l’été\u00ad\xff", uint8(4))
	f.Fuzz(func(t *testing.T, typed, text string, options uint8) {
		if len(typed)+len(text) > 1000 {
			t.Skip("it may be past the limits")
		}
		c, err := engine.Define(engine.OpenMemory(), "texts", func(s string) string { return s },
			engine.Words("text", func(s string) string { return s }).Language("en"))
		require.NoError(t, err)
		require.NoError(t, c.Put(append(slices.Clone(venueNames), text)...))

		search := engine.Search{Text: typed, Prefix: options&1 > 0, Typos: options&2 > 0, Any: options&4 > 0}
		q := engine.Query{Where: engine.Match(search), Order: engine.Relevance()}
		whole, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		require.Len(t, whole.IDs, whole.Total)

		q.Where, err = engine.Parse(q.Where.String())
		require.NoError(t, err)
		q.Limit = 1
		for _, id := range whole.IDs {
			page, err := c.Find(t.Context(), q)
			require.NoError(t, err)
			require.Equal(t, []string{id}, page.IDs)
			q.After = page.Next
		}

		h, err := c.Highlighter(t.Context(), search, "text")
		require.NoError(t, err)
		excerpt := h.Excerpt(text, int(options>>3))
		require.Equal(t, text[excerpt.Start:excerpt.End], excerpt.Text)
		requireRangesAscendWithin(t, text, h.Matches(text))
		requireRangesAscendWithin(t, excerpt.Text, excerpt.Matches)
	})
}

func requireRangesAscendWithin(t *testing.T, text string, ranges []engine.TextRange) {
	end := 0
	for _, r := range ranges {
		require.True(t, end <= r.Start && r.Start < r.End && r.End <= len(text), "%v in %q", ranges, text)
		end = r.End
	}
}

// A cursor is not secret, so a visitor can forge one with a right checksum. It is refused, or else it is some place in the order.
func FuzzCursor(f *testing.F) {
	c := fuzzedVenues(f)
	orders := []engine.Order{
		{}, engine.Shuffle(1), engine.First(5, 3), engine.Weighted(map[string]float64{"daily": 2, "opened": -1}),
		engine.ParseOrder("kind", "-opened"), engine.ParseOrder("-shown text"), engine.ParseOrder("collated tag", "-daily"),
		engine.ParseOrder("collated text"), engine.ParseOrder("-hot"), engine.ParseOrder("at@10,20"), engine.Relevance(),
	}
	where := engine.Match(engine.Search{Text: "maple zur ete", Any: true})
	var checksums []uint32 // of each order's description
	for i, order := range orders {
		page, err := c.Find(f.Context(), engine.Query{Where: where, Order: order, Limit: 3})
		require.NoError(f, err)
		values, checksum := openCursor(f, page.Next)
		require.Equal(f, page.Next, sealCursor(values, checksum))
		checksums = append(checksums, checksum)
		f.Add(uint8(i), values)
	}
	f.Fuzz(func(t *testing.T, choice uint8, values []byte) {
		i := int(choice) % len(orders)
		q := engine.Query{Where: where, Order: orders[i], Limit: 100}
		all, err := c.Find(t.Context(), q)
		require.NoError(t, err)
		q.After = sealCursor(values, checksums[i])
		rest, err := c.Find(t.Context(), q)
		if err != nil {
			require.ErrorIs(t, err, engine.ErrCursor)
			return
		}
		require.Equal(t, all.Total, rest.Total)
		require.Subset(t, all.IDs, rest.IDs)
		if i < len(orders)-1 { // A cursor by relevance brings statistics, which change the order.
			require.True(t, slices.Equal(all.IDs[len(all.IDs)-len(rest.IDs):], rest.IDs), "%v is not the end of %v", rest.IDs, all.IDs)
		}
	})
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// openCursor returns a cursor's values, and what its checksum was before it covered them. It runs the CRC backwards.
func openCursor(t require.TestingT, cursor string) (values []byte, checksum uint32) {
	data, err := base64.RawURLEncoding.DecodeString(cursor)
	require.NoError(t, err)
	values = data[:len(data)-crc32.Size]
	state := ^binary.BigEndian.Uint32(data[len(values):])
	for _, b := range slices.Backward(values) {
		entry := slices.IndexFunc(castagnoli[:], func(e uint32) bool { return e>>24 == state>>24 })
		state = (state^castagnoli[entry])<<8 | uint32(byte(entry)^b)
	}
	return values, ^state
}

func sealCursor(values []byte, checksum uint32) string {
	data := binary.BigEndian.AppendUint32(slices.Clone(values), crc32.Update(checksum, castagnoli, values))
	return base64.RawURLEncoding.EncodeToString(data)
}

// An export may be edited before it is imported.
func FuzzEvents(f *testing.F) {
	db := engine.OpenMemory()
	writeSeedVenues(f, db)
	var exported [][]byte
	for events, err := range db.ExportEvents(venuesName) {
		require.NoError(f, err)
		f.Add(events.Data)
		exported = append(exported, events.Data)
	}
	require.NotEmpty(f, exported)
	require.NoError(f, db.Close())
	f.Fuzz(func(t *testing.T, data []byte) {
		var log sharedLog
		m := log.join(t, "")
		defer func() { require.NoError(t, m.db.Close()) }()
		require.NoError(t, defineVenues(t, m.db).Put(venue{1}))
		if m.db.ImportEvents(venuesName, engine.Events{Counter: "views", ID: "1", Data: data}) != nil {
			require.NotContains(t, exported, data)
			return
		}
		other := m.log.join(t, "")
		other.restoreFrom(t, m)
		requireUsable(t, other)
		require.NoError(t, other.db.Close())
	})
}

// writeSeedVenues adds recent events, because those of writeVenues have expired by the real clock.
func writeSeedVenues(f *testing.F, db *engine.DB) {
	now := time.Now()
	require.NoError(f, writeVenues(f, db, 4).Update(func(tx *engine.Tx[venue, int]) error {
		return errors.Join(tx.Record(1, "views", now, 3), tx.Record(1, "views", now.Add(-time.Hour), -1), tx.Record(2, "visits", now, 5))
	}))
}

// FuzzSharedSnapshot covers the decoder of each kind of field.
func FuzzSharedSnapshot(f *testing.F) {
	writer := new(sharedLog).join(f, "")
	writeSeedVenues(f, writer.db)
	var seed bytes.Buffer
	_, err := writer.follower.Snapshot(&seed)
	require.NoError(f, errors.Join(err, writer.db.Close()))
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		m := new(sharedLog).join(t, "")
		defer func() { require.NoError(t, m.db.Close()) }()
		if m.follower.Restore(snapshot, nil) == nil {
			requireUsable(t, m)
		}
	})
}

func FuzzEntry(f *testing.F) {
	var log sharedLog
	writer := log.join(f, "")
	writeSeedVenues(f, writer.db)
	c := define(f, writer.db)
	require.NoError(f, errors.Join(c.Put(numbered(2)...), add(c, 1, 5), writer.db.Drop("entries"), writer.db.Close()))
	for i, entry := range log.entries {
		f.Add(uint8(i), entry.Data)
	}
	f.Fuzz(func(t *testing.T, place uint8, data []byte) {
		earlier := log.entries[:int(place)%len(log.entries)]
		m := (&sharedLog{entries: slices.Clip(earlier)}).join(t, "")
		defer func() { require.NoError(t, m.db.Close()) }()
		catchUp(t, m)
		before := m.db.Stats()
		if _, err := m.follower.Apply([]engine.LogEntry{{Time: log.entries[0].Time, Data: data}}, m.follower.Bookmark()); err != nil {
			require.Equal(t, before, m.db.Stats())
		}
		requireUsable(t, m)
	})
}

// requireUsable checks that what a member has decoded can be listed, written to and passed on.
func requireUsable(t *testing.T, m *member) {
	for _, c := range m.db.Stats().Collections {
		view, err := m.db.View(c.Name)
		if err != nil {
			continue
		}
		for _, f := range c.Fields {
			for _, order := range []engine.Order{engine.Desc(f.Name), engine.Nearest(f.Name, engine.LatLng{})} {
				if page, err := view.Find(t.Context(), engine.Query{Order: order, Limit: 1000}); err == nil {
					require.Len(t, page.IDs, min(c.Items, 1000))
				}
			}
		}
		page, _ := view.Find(t.Context(), engine.Query{Where: engine.Match(engine.Search{Text: `"maple grove" zur`, Any: true, Prefix: true}), Order: engine.Relevance()})
		require.LessOrEqual(t, page.Total, c.Items)
	}
	_ = defineVenues(t, m.db).Delete(1, 2) // which may be refused, but must not crash

	other := m.log.join(t, "")
	other.restoreFrom(t, m)
	require.NoError(t, other.db.Close())
}
