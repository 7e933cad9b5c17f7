//go:build unix

package mirrortest

import (
	"context"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shortlist/shortlist/engine"
	"github.com/shortlist/shortlist/engine/mirror"
	"github.com/shortlist/shortlist/engine/mirror/postgres"
)

func TestReplication(t *testing.T) {
	runScenarios(t, []kind{replication}, map[string]scenario{
		"a quiet table":                   aQuietTable,
		"asynchronous commits":            asynchronousCommits,
		"replica identities":              replicaIdentities,
		"missing rights":                  missingRights,
		"an administrator's publication":  anAdministratorsPublication,
		"an administrator's slot":         anAdministratorsSlot,
		"partitions":                      func(_ *testing.T, d *database) { followPartitions(d.startSite()) },
		"a publication of the root":       aPublicationOfTheRoot,
		"UUIDs in a schema, through pgx":  uuidsInASchema,
		"a long id that does not change":  aLongIDThatDoesNotChange,
		"a lost slot or publication":      aLostSlotOrPublication,
		"only what is on disk, confirmed": onlyWhatIsOnDiskIsConfirmed,
	})
}

// followAdvice runs the statements that an error gives.
func (d *database) followAdvice(err error) {
	d.t.Helper()
	require.Error(d.t, err)
	_, statements, found := strings.Cut(err.Error(), "run: ")
	require.True(d.t, found, "%v", err)
	d.run(statements)
}

// awaitSlotsPastNow writes to a table that is not followed, and waits until the slots have moved past that.
func (d *database) awaitSlotsPastNow() {
	tx := d.begin(`SET LOCAL synchronous_commit = local`, `CREATE TABLE IF NOT EXISTS busy (n int)`, `INSERT INTO busy VALUES (1)`)
	require.NoError(d.t, tx.Commit())
	now := d.texts(`SELECT pg_current_wal_flush_lsn()::text`)[0]
	eventually(d.t, "the slots advance", func() bool {
		return d.number(`SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn < '`+now+`'`) == 0
	})
}

func aQuietTable(t *testing.T, d *database) {
	s := d.startSite()
	d.awaitSlotsPastNow()
	d.awaitSlotsPastNow()
	assert.Zero(t, s.read.Load())
}

func asynchronousCommits(t *testing.T, d *database) {
	s := d.startSite()
	for range 20 {
		require.NoError(t, d.begin(`SET LOCAL synchronous_commit = off`, `UPDATE posts SET score = score + 1`).Commit())
		s.requireInStep()
	}
}

func replicaIdentities(t *testing.T, d *database) {
	for _, columns := range []string{
		`id bigserial PRIMARY KEY, post_id bigint, tag text`,
		`post_id bigint, tag text`,
		`id bigserial, post_id bigint, tag text, PRIMARY KEY (id) INCLUDE (post_id)`,
		`post_id bigint, tag text, PRIMARY KEY (post_id, tag) DEFERRABLE`,
	} {
		d.run(`DROP TABLE post_tags`, `CREATE TABLE post_tags (`+columns+`)`, `INSERT INTO post_tags (post_id, tag) VALUES (1, 'a')`)
		s := d.newSite()
		err := s.tryStart()
		require.ErrorContains(t, err, "ALTER TABLE public.post_tags REPLICA IDENTITY FULL", columns)
		require.Zero(t, d.number(`SELECT count(*) FROM pg_publication_tables WHERE tablename = 'post_tags'`))
		require.Empty(t, d.readers())

		d.followAdvice(err)
		s.start().after(`UPDATE post_tags SET post_id = 2`, `DELETE FROM post_tags`)
		s.requireLoads(1)
		require.NoError(t, s.Remove(t.Context()))
	}
}

func missingRights(t *testing.T, d *database) {
	d.run(`CREATE ROLE `+d.name+` LOGIN`, `GRANT SELECT ON ALL TABLES IN SCHEMA public TO `+d.name)
	s := d.newSite()
	s.config.Changes = postgres.Changes(d.address+" pool_max_conns=3 user="+d.name, d.name, d.blogTables()...)
	err := s.tryStart()
	require.ErrorContains(t, err, "REPLICATION")
	d.followAdvice(err)
	err = s.tryStart()
	require.ErrorContains(t, err, "CREATE PUBLICATION")
	d.followAdvice(err)
	s.start().after(`UPDATE categories SET name = 'other'`)

	require.NoError(t, s.Close())
	require.NoError(t, s.config.Changes.Remove(t.Context()))
	assert.Empty(t, d.readers())
	assert.Equal(t, 1, d.number(`SELECT count(*) FROM pg_publication`), "it is not the mirror's")
}

func anAdministratorsPublication(t *testing.T, d *database) {
	for _, definition := range []string{
		`FOR TABLE posts, categories`,
		`FOR TABLE posts, post_tags, categories WITH (publish = 'insert')`,
		`FOR TABLE posts WHERE (id > 1), post_tags, categories`,
	} {
		if strings.Contains(definition, "WHERE") && d.number(`SHOW server_version_num`) < 15_00_00 {
			continue
		}
		d.run(`DROP PUBLICATION IF EXISTS `+d.name, `CREATE PUBLICATION `+d.name+` `+definition)
		s := d.newSite()
		d.followAdvice(s.tryStart())
		s.start().after(`UPDATE posts SET score = score + 1`, `UPDATE post_tags SET tag = tag || 'x'`)
		require.NoError(t, s.Remove(t.Context()))
	}
	d.run(`DROP PUBLICATION `+d.name, `CREATE PUBLICATION `+d.name+` FOR ALL TABLES`)
	s := d.startSite()
	s.after(`CREATE TABLE other AS SELECT generate_series(1, 5000) n`, `TRUNCATE other`, `DELETE FROM posts WHERE id = 1`)
	s.requireLoads(1)
}

func anAdministratorsSlot(t *testing.T, d *database) {
	d.run(`SELECT pg_create_logical_replication_slot('`+d.name+`', 'pgoutput')`, `DELETE FROM posts WHERE id = 3`)
	s := d.newSite()
	s.config.Changes = postgres.ChangesInSlot(d.address, d.name, d.name, d.blogTables()...)
	s.start().after(`DELETE FROM posts WHERE id = 1`)
	s.stop()
	d.run(`UPDATE posts SET score = 0`)
	s.start().requireInStep()
	s.requireLoads(1)

	second := d.newSite()
	second.config.Changes = s.config.Changes
	require.ErrorContains(t, second.tryStart(), "is in use")
	require.NoError(t, s.Remove(t.Context()))
	assert.Equal(t, []string{d.name}, d.readers())
}

func partitionTags(d *database) {
	tx := d.begin(
		`DROP TABLE post_tags`,
		`CREATE TABLE post_tags (post_id bigint, tag text, PRIMARY KEY (post_id, tag)) PARTITION BY RANGE (tag)`,
		`CREATE TABLE early PARTITION OF post_tags FOR VALUES FROM ('a') TO ('m')`,
		`CREATE TABLE late (tag text NOT NULL, post_id bigint NOT NULL)`, // with its columns in another order
		`ALTER TABLE post_tags ATTACH PARTITION late FOR VALUES FROM ('m') TO ('x')`,
	)
	require.NoError(d.t, tx.Commit())
}

func followPartitions(s *site) {
	partitionTags(s.database)
	s.requireInStep()
	loads := s.loads.Load()
	s.after(
		`INSERT INTO post_tags VALUES (1, 'a'), (2, 'b'), (3, 'n')`,
		`UPDATE post_tags SET tag = 'o', post_id = 2 WHERE post_id = 1`,
		`DELETE FROM late WHERE post_id = 3`,
	)
	s.requireLoads(int(loads))
	s.after(
		`TRUNCATE early`,
		`ALTER TABLE post_tags DETACH PARTITION late`,
		`ALTER TABLE post_tags ATTACH PARTITION late FOR VALUES FROM ('m') TO ('x')`,
		`CREATE TABLE rest PARTITION OF post_tags DEFAULT; INSERT INTO post_tags VALUES (1, 'z')`,
		`TRUNCATE post_tags`,
	)
}

func aPublicationOfTheRoot(_ *testing.T, d *database) {
	d.run(`CREATE PUBLICATION ` + d.name + ` FOR ALL TABLES WITH (publish_via_partition_root)`)
	followPartitions(d.startSite())
}

func uuidsInASchema(t *testing.T, d *database) {
	d.run(`CREATE SCHEMA "My.Shop"`, `CREATE TABLE "My.Shop"."Orders" ("OrderID" uuid PRIMARY KEY DEFAULT gen_random_uuid())`)
	pool, err := pgxpool.New(t.Context(), d.address)
	require.NoError(t, err)
	defer pool.Close()
	read := func(ctx context.Context, ids []uuid.UUID) iter.Seq2[uuid.UUID, error] {
		return postgres.SQL(ctx, pool, pgx.RowTo[uuid.UUID], `SELECT "OrderID" FROM "My.Shop"."Orders" WHERE $1 OR "OrderID" = ANY($2)`, ids == nil, ids)
	}
	followIDs(t, d, mirror.Table{Name: `"My.Shop".Orders`, ID: "OrderID"}, read,
		`INSERT INTO "My.Shop"."Orders" SELECT FROM generate_series(1, 3)`,
		`UPDATE "My.Shop"."Orders" SET "OrderID" = gen_random_uuid()`,
		`DELETE FROM "My.Shop"."Orders"`,
	)
}

func aLongIDThatDoesNotChange(t *testing.T, d *database) {
	d.run(`CREATE TABLE things (id text PRIMARY KEY, shown bool)`, `ALTER TABLE things ALTER id SET STORAGE EXTERNAL`)
	read := idsIn(d, "(SELECT id FROM things WHERE shown) t", "id", scanOne[string], same)
	followIDs(t, d, mirror.Table{Name: "THINGS", ID: "ID"}, read, `INSERT INTO things VALUES (repeat('x', 2500), true)`, `UPDATE things SET shown = false`)
}

func aLostSlotOrPublication(t *testing.T, d *database) {
	s := d.startSite()
	d.run(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'shortlist_mirror_` + d.name + `'`)
	s.after(`UPDATE posts SET score = 1`)
	s.requireLoads(1)

	s.after(`DROP PUBLICATION `+d.name+`; UPDATE posts SET score = 2`,
		`ALTER PUBLICATION `+d.name+` DROP TABLE posts; UPDATE posts SET score = 3; ALTER PUBLICATION `+d.name+` ADD TABLE posts`)
	s.stop()
	eventually(t, "the slot is dropped", func() bool {
		_, err := d.Exec(`SELECT pg_drop_replication_slot($1)`, d.readers()[0])
		return err == nil
	})
	d.run(`UPDATE posts SET score = 4`)
	s.start().requireInStep()
	assert.ErrorContains(t, s.Status().LastError, "is gone")
	assert.Len(t, d.readers(), 1)
}

// The copy of the file is what a crash would leave. If the slot were ahead of it, it would need a load.
func onlyWhatIsOnDiskIsConfirmed(t *testing.T, d *database) {
	s := d.newSite()
	var err error
	s.index, err = engine.Open(s.path, engine.LossWindow(time.Hour))
	require.NoError(t, err)
	s.start().after(`UPDATE posts SET score = 0`)
	d.awaitSlotsPastNow()
	assert.NotZero(t, s.index.Stats().Collections[0].LogBytes)
}

func TestStartSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	d := ownDatabase(t, replication)
	s := d.startSite()
	s.stop()
	s.config.Changes = postgres.Changes(d.address+" user=nobody", d.name, d.blogTables()...)
	require.ErrorContains(t, s.tryStart(), `role "nobody" does not exist`)

	d.begin(`UPDATE posts SET score = 0`)
	posts, err := engine.Define(engine.OpenMemory(), "posts", postID)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		eventually(t, "it waits", func() bool {
			return d.number(`SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'transactionid'`) > 0
		})
		cancel()
	}()
	_, err = mirror.Start(ctx, posts, d.newSite().config)
	assert.ErrorContains(t, err, "open transactions")
}

func TestWALLevelMustBeLogical(t *testing.T) {
	t.Parallel()
	d := ownDatabase(t, replication, "wal_level=replica")
	assert.ErrorContains(t, d.newSite().tryStart(), "ALTER SYSTEM SET wal_level = logical;")
}

func TestASlotThatFallsTooFarBehindIsReplaced(t *testing.T) {
	t.Parallel()
	d := ownDatabase(t, replication, "max_slot_wal_keep_size=1MB")
	s := d.startSite()
	s.stop()
	eventually(t, "the slot is invalid", func() bool {
		d.run(`UPDATE posts SET score = score + 1`, `SELECT pg_switch_wal()`, `CHECKPOINT`)
		return d.number(`SELECT count(*) FROM pg_replication_slots WHERE wal_status = 'lost'`) == 1
	})
	s.start().requireInStep()
	assert.Len(t, d.readers(), 1)
}

// Under '*', the mirror is the only connection that could be taken for a standby.
func TestTheMirrorIsNoSynchronousStandbyAndReadsOnlyWhatIsVisible(t *testing.T) {
	t.Parallel()
	d := ownDatabase(t, replication)
	withFile := d.startSite()
	inMemory := d.newSite()
	inMemory.path = ""
	inMemory.start()
	d.awaitSlotsPastNow() // They have reported flushed positions before the setting changes.
	d.run(`ALTER SYSTEM SET synchronous_standby_names = '*'`, `SELECT pg_reload_conf()`)

	const waiting = `SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`
	var committed chan error
	eventually(t, "a commit waits for a standby", func() bool { // The setting takes a moment to apply.
		committed = make(chan error, 1)
		go func(done chan<- error) {
			_, err := d.Exec(`UPDATE posts SET score = score + 1 WHERE id = 1`)
			done <- err
		}(committed)
		eventually(t, "it waits or ends", func() bool { return len(committed) > 0 || d.number(waiting) == 1 })
		return len(committed) == 0
	})
	eventually(t, "both have been sent the commit", func() bool {
		return d.number(`SELECT count(*) FROM pg_stat_replication WHERE sent_lsn >= pg_current_wal_flush_lsn()`) == 2
	})
	time.Sleep(1500 * time.Millisecond) // A mirror that read at once would have done so by now, and confirmed it.
	require.Equal(t, 1, d.number(waiting))
	require.Zero(t, d.number(`SELECT count(*) FROM pg_stat_replication WHERE sync_state <> 'async'`))

	d.run(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'`)
	require.NoError(t, <-committed)
	withFile.requireInStep()
	inMemory.requireInStep()

	// The slots still advance, and even then no waiting commit is let go.
	go func() {
		_, err := d.Exec(`CREATE TABLE unrelated ()`)
		committed <- err
	}()
	eventually(t, "it waits", func() bool { return d.number(waiting) == 1 })
	d.awaitSlotsPastNow()
	require.Equal(t, 1, d.number(waiting))
	d.run(`ALTER SYSTEM RESET synchronous_standby_names`, `SELECT pg_reload_conf()`)
	require.NoError(t, <-committed)

	withFile.after(`DELETE FROM posts WHERE id = 2`)
	inMemory.requireInStep()
	withFile.requireLoads(1)
	inMemory.requireLoads(1)
}

// A copy of the disk has the slot too. By the time the mirror is back, the log has passed its position again.
func TestADatabaseFromACopyOfItsDiskIsNoticed(t *testing.T) {
	t.Parallel()
	for name, sinceTheCopy := range map[string]string{
		"with changes":    `UPDATE posts SET score = 11 WHERE id = 1`,
		"with no changes": `CREATE TABLE other AS SELECT generate_series(1, 5000) n`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := ownDatabase(t, replication)
			s := d.startSite()
			d.server.Stop() // The mirror does not hold that up.
			d.server.Run("cp", "-a", "data", "copy")
			d.server.Start()
			d.connect()
			s.after(sinceTheCopy)
			s.requireLoads(1)
			s.stop()

			d.server.Kill()
			d.server.Run("rm", "-r", "data")
			d.server.Run("mv", "copy", "data")
			d.server.Start()
			d.connect()
			d.run(`UPDATE posts SET score = 22 WHERE id = 2`, `CREATE TABLE filler AS SELECT generate_series(1, 50000) n`)
			s.start().requireInStep()
		})
	}
}

func TestWithTheDatabaseAwayItServesWhatItHas(t *testing.T) {
	t.Parallel()
	for _, k := range []kind{replication, mariaDB} {
		t.Run(string(k), func(t *testing.T) {
			t.Parallel()
			d := ownDatabase(t, k)
			s := d.startSite()
			before := s.contents()
			s.stop()
			d.run(`DELETE FROM posts WHERE id = 1`)
			changed := time.Now()
			d.server.Stop()

			require.Error(t, d.newSite().tryStart(), "an index with no position has nothing to serve")
			require.Equal(t, before, s.start().contents())
			stale := time.Since(changed).Truncate(time.Millisecond)
			eventually(t, "the failure is reported", func() bool { return s.Status().LastError != nil })
			assert.False(t, s.Status().Following)
			assert.GreaterOrEqual(t, s.Status().Lag, stale)

			d.server.Start()
			s.requireInStep()
			s.requireLoads(1)
		})
	}
}

func TestPGXSourcesNameTheirFaults(t *testing.T) {
	t.Parallel()
	d := ownDatabase(t, replication)
	conn, err := pgx.Connect(t.Context(), d.address)
	require.NoError(t, err)
	type row struct{ ID, Score int }
	assert.Equal(t, []row{{1, 10}}, collect(t, postgres.SQL(t.Context(), conn, pgx.RowToStructByName[row], `SELECT id, score FROM posts WHERE id = $1`, 1)))
	for query, cause := range map[string]string{
		`SELECT nope`:        `"nope" does not exist`,
		`VALUES (1), (NULL)`: "row 2:",
		`SELECT 1 / (id - 3) FROM posts ORDER BY id`: "division by zero",
	} {
		var last error
		for _, last = range postgres.SQL(t.Context(), conn, pgx.RowTo[int], query) {
			continue
		}
		assert.ErrorContains(t, last, cause)
	}
}
