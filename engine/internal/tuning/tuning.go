// Package tuning holds every number that steers a query. None of them can change an answer.
//
// # How they were measured
//
// The numbers were fitted by trial against "make cliffs". "make sweep" checks each of them: it halves the
// number, and then doubles it, and runs 2,000 random queries on 1,000,000 items. It finds the queries whose
// counted work changes, and times those with and without the change, in turns.
//
// The comment after a number has those two results, from an AMD EPYC (Zen 3). "90 ×1.20; 40 ×0.98" says
// that half the number changes 90 queries, which then take 1.20 times as long by geometric mean, and that
// twice the number changes 40, which take 0.98 times as long. A ratio within about 5% of 1 is noise,
// and one from a handful of queries is only a hint.
// A number that changes no counted work is timed on all the queries, and shows "all".
package tuning

// A Cost is roughly nanoseconds on a 2 GHz core. Only the ratios between costs matter.
type Cost = float64

// The costs of testing one row against a condition.
const (
	// ProbeDense reads the row's bit in a bitmap.
	ProbeDense Cost = 1.3 // 236 ×0.99; 252 ×1.05
	// ProbeColumn reads the row's score, or its one tag value.
	ProbeColumn Cost = 4.5 // 207 ×1.04; 229 ×1.02
	// ProbeList reads the row's several tag values.
	ProbeList Cost = 35 // 61 ×1.03; 57 ×1.12
	// ProbeSparse searches a slice, a Roaring bitmap or a hash table for the row.
	ProbeSparse Cost = 40 // 10 ×0.98; 26 ×1.48
	// ProbeText searches the row's text.
	ProbeText Cost = 100 // 2 ×1.01; 2 ×2.13
	// ReadCode reads one word of a row's text, after ProbeList has found the text.
	ReadCode Cost = 2.5 // beyond the sweep, whose items have no words
	// InvertRow keeps the row because a test dropped it.
	InvertRow Cost = 2 // 85 ×1.01; 112 ×0.99
)

// The costs of reading sets.
const (
	// FindValue looks one value up in a dictionary.
	FindValue Cost = 100 // 9 ×0.98; 8 ×0.98
	// OpenSet finds one value's set, which usually misses the cache.
	OpenSet Cost = 30 // 37 ×0.98; 60 ×0.96
	// ListRow reads one row out of a set, or sets its bit in a bitmap.
	ListRow Cost = 1.8 // 231 ×1.07; 226 ×1.02
	// ReadWord loads, stores or counts one word of a bitmap in a vector kernel.
	ReadWord Cost = 0.1 // 344 ×1.04; 366 ×1.04
	// PartialPageWords is added to the words of every pass, for the pages at its ends that it reads whole.
	PartialPageWords int = 256 // 970 ×1.00; 971 ×1.00

	// The rest are costs in passes over a bitmap.

	// StorePasses writes a bitmap.
	StorePasses float64 = 2 // 188 ×1.06; 209 ×1.02
	// CountPasses counts the rows that two bitmaps share.
	CountPasses float64 = 3 // 4 ×0.55; 4 ×1.14
	// CombinePasses makes a bitmap from two others, or from a list and back.
	CombinePasses float64 = 4 // 136 ×1.04; 153 ×0.99
	// BinPasses counts the rows of a bitmap that lie below a bin.
	BinPasses float64 = 7 // 88 ×1.07; 123 ×0.99
	// RangePasses finds the rows of some whole bins.
	RangePasses float64 = 12 // 131 ×0.99; 132 ×1.06
)

// The costs of following an order, and of sorting.
const (
	// SeekOrder finds the ends of a span.
	SeekOrder Cost = 300 // 151 ×1.02; 145 ×0.99
	// EdgeSeeks is how many seeks it takes to round one end of a range to a bin.
	EdgeSeeks float64 = 3 // 49 ×1.00; 58 ×0.99
	// StepBlock visits one block.
	StepBlock Cost = 30 // all ×0.99; all ×0.99
	// CountWord counts one word of a bitmap under a block, outside a vector kernel.
	CountWord Cost = 1 // all ×0.99; all ×0.99
	// SummedRow passes over a row in a whole group of blocks, by the group's summary.
	SummedRow Cost = 0.003 // 2 ×0.86; 5 ×1.04
	// PickRow fetches a row's sort key and compares it with the threshold.
	PickRow Cost = 2.5 // 39 ×0.93; 53 ×1.03
	// ScorePosting adds one row of a word's set to the scores.
	ScorePosting Cost = 2.5 // beyond the sweep
	// ScoreRow works out a row's score from its list of words, which usually misses the cache.
	ScoreRow Cost = 150 // beyond the sweep
	// SortRow keeps a row among the best.
	SortRow Cost = 12 // 86 ×0.95; 105 ×1.04
	// FinalSortSteps is how many times SortRow it costs to put a row of the page in its final position.
	FinalSortSteps float64 = 2 // 21 ×0.98; 39 ×1.03
	// DeduplicateSorts is how many times SortRow it costs to sort a row in order to drop repeats.
	DeduplicateSorts float64 = 3 // 2 ×1.00; 4 ×1.21
	// PlanGroup plans the search for one group of an order that is not stored.
	PlanGroup Cost = 2000 // 7 ×0.82; 6 ×1.03
)

// The costs of counting a facet.
const (
	// TallyRow counts a row's value in a pass over a column.
	TallyRow Cost = 1.2 // 24 ×0.98; 28 ×0.93
	// ReadCount reads and clears one value's count after that pass.
	ReadCount Cost = 1 // all ×0.99; 5 ×0.92
	// CountSparseRow tests a row of a value's sparse set against the matches.
	CountSparseRow Cost = 1.55 // 3 ×1.36; 9 ×0.84
	// BucketRow reads a row's score and finds its bucket.
	BucketRow Cost = 70 // 2 ×1.78; 6 ×0.82
)

// How a filter's matches are estimated and found.
const (
	// ListDensity says that matches are found as a list when at most one row in so many is one.
	ListDensity int = 32 // 35 ×1.93; 19 ×1.02
	// ListAtOnceDensity is the same for a fused pass, which lists its rows instead of storing its words.
	ListAtOnceDensity int = 1024 // 11 ×1.36; 7 ×0.91
	// FuseAbovePasses is how many passes an AND must cost from its smallest child before a fused pass is priced.
	FuseAbovePasses float64 = 3 // all ×1.00; all ×1.00
	// CorrelatedShare is the least share of candidates that a word's further trigrams are taken to keep.
	CorrelatedShare float64 = 0.7 // 1 ×1.00; all ×0.99
	// GuessListFrom is the length from which the sizes of a list's sets are guessed at first.
	GuessListFrom int = 48 // 30 ×0.99; 38 ×1.03
	// LazyListFrom is the length from which a list's values are not even looked up at first, and the
	// number from which the values in a range of a tag are never listed.
	LazyListFrom int = 512 // 15 ×0.88; 11 ×1.14
	// RangeListFrom is the number from which ranges of one score are searched as a list, and not tried in turn.
	RangeListFrom int = 16 // beyond the sweep, whose filters are shorter
	// MaxTrigrams is the most trigrams of a needle that narrow its candidates.
	MaxTrigrams int = 4 // 2 ×0.94; all ×0.99
	// MaxTrigramRatio leaves out a trigram whose sparse set is so many times as large as the rarest.
	MaxTrigramRatio int = 8 // 9 ×0.84; 33 ×1.19
	// MergeMinPasses is the least cost of a plan, in passes, for which merging conditions is considered.
	MergeMinPasses float64 = 12 // all ×0.99; 6 ×1.04
	// MergeMaxShare is the most of a plan's cost that merging conditions may take.
	MergeMaxShare float64 = 1.0 / 3 // 11 ×1.30; 1 ×1.23
	// MergeChildShare is the most of a plan's cost that making a bitmap of one condition to merge may take.
	MergeChildShare float64 = 0.125 // 26 ×1.02; 38 ×1.07
)

// When a walk is tried, and when it is given up. A trial is what it may spend however badly it goes.
const (
	// TrivialPickSeeks is the cost, in seeks, below which a pick runs with no other plan considered.
	TrivialPickSeeks float64 = 4 // all ×0.99; 16 ×0.97
	// TrialShare is the trial of a walk that looks cheaper than the alternative, as a share of that.
	TrialShare float64 = 0.125 // 80 ×1.05; 75 ×0.99
	// LongShotShare is the same for a walk that looks dearer.
	LongShotShare float64 = 0.1 // 32 ×0.96; 87 ×1.04
	// GlanceShare is the same before all the matches are found, as a share of finding them.
	GlanceShare float64 = 0.01 // 100 ×0.97; 141 ×1.05
	// MinTrialSeeks is the shortest such trial that is worth starting, in seeks.
	MinTrialSeeks float64 = 4 // 63 ×1.03; 21 ×0.94
	// RefineTrialShare limits the trial before a step that only improves the estimates, as a share of that step.
	RefineTrialShare float64 = 0.25 // all ×0.99; all ×0.99
	// RefineTrialWalks limits the same trial, as a multiple of the walk's estimate.
	RefineTrialWalks float64 = 4 // all ×0.99; all ×0.99
	// SunkCostShare is the share of what a walk has spent that counts against going on.
	SunkCostShare float64 = 2.0 / 3 // 3 ×0.98; 6 ×1.34
)

// The search over an order's bins.
const (
	// BinGuesses is how many of its steps may assume that the matches are spread evenly.
	BinGuesses int = 3 // 272 ×1.16; 53 ×1.03
	// GuessMargin is the part of a bin by which a guess falls short, since a scan can only go forward.
	GuessMargin float64 = 0.1 // 10 ×1.00; 36 ×1.11
	// ScanBins is the most bins that it scans on a guess.
	ScanBins float64 = 1.25 // 128 ×1.04; 67 ×1.10
)

// How a walk proceeds.
const (
	// BatchRows is the most rows that are tested at a time, so that their values stay in the first cache.
	BatchRows int = 512 // 441 ×0.98; all ×0.99
	// FirstBatchMargin is the first batch of a walk, as a multiple of the rows that it should need.
	FirstBatchMargin float64 = 1.25 // 322 ×0.99; 277 ×1.02
	// FirstBatchExtra is added to that.
	FirstBatchExtra float64 = 16 // 409 ×0.99; 397 ×1.00
)

// The head plan, and picks.
const (
	// HeadDeviations is how many standard deviations more matches than it needs a head should hold.
	HeadDeviations float64 = 3 // 135 ×0.99; 135 ×1.03
	// HeadExtraMatches is added to that.
	HeadExtraMatches float64 = 2 // 41 ×0.98; 64 ×1.00
	// HeadMaxShare is the most of the matches' range of rows that a head may span.
	HeadMaxShare float64 = 0.5 // 19 ×1.02; 104 ×1.39
	// TopKSlack is how many candidates a pick keeps beyond twice what it needs.
	TopKSlack int = 16 // all ×0.99; all ×0.99
	// InsertionSortRows is the length up to which candidates are sorted by insertion.
	InsertionSortRows int = 12 // all ×1.00; all ×1.00
)

// Orders that are cut into groups. The allowance is what a pick would cost instead.
const (
	// PickBelowGroups is the cost of a pick, in planned groups, below which the order is not cut at all.
	PickBelowGroups float64 = 6 // 7 ×0.87; 4 ×1.02
	// SmallGroupRows is the size up to which a value's rows are filtered and sorted with no plan.
	SmallGroupRows int = 128 // all ×0.99; all ×0.99
	// GroupPrepareShare is the share of the cost of merging or finding the matches that groups spend first.
	GroupPrepareShare float64 = 0.5 // 3 ×1.02; 3 ×1.02
	// GroupTrialShare is the share of the allowance that groups may spend however badly they go.
	GroupTrialShare float64 = 0.5 // 5 ×1.36; 4 ×0.91
	// GroupOverrun is the multiple of the allowance that they may spend when few values are left.
	GroupOverrun float64 = 2 // all ×0.99; all ×0.99
)

// Places. The sweep's items have none. BenchmarkPlaces is as fast with LeafRows from 48 to 192. The rest are estimates.
const (
	// ProbeBox decodes a point and compares it with a box.
	ProbeBox Cost = 8
	// MeasureDistance decodes a point and works out how far it is.
	MeasureDistance Cost = 60
	// LeafRows is the size up to which a cell's rows are tested, rather than the cell split.
	LeafRows int = 192
	// EdgeRowsPerRoot is how many rows are tested along a shape's edge, for the square root of its matches.
	EdgeRowsPerRoot float64 = 40
	// NextBatch takes one step of a best-first search.
	NextBatch Cost = 1200
	// PickBelowBatches is about how many steps a search takes to reach its first rows. A pick among all
	// the matches is chosen if it costs less than that.
	PickBelowBatches float64 = 60
)

// Caps and facets.
const (
	// CapReadAhead is the first batch of matches under a cap, as a multiple of the rows that the page needs.
	CapReadAhead int = 2 // 68 ×1.04; 57 ×1.12
	// CapGrowth is how many times larger each further batch is.
	CapGrowth int = 4 // 6 ×0.85; 6 ×1.09
	// ShareChoicesFrom is the number of facets with a choice from which they share the work on those choices.
	ShareChoicesFrom int = 8 // beyond the sweep, whose queries have fewer facets
	// CommonValueRows is the least matches for each value at which a facet looks for very common values.
	CommonValueRows int = 64 // 4 ×1.07; 2 ×0.92
	// SeekSparseRatio is how many times the matches' range of rows a sparse set must span to be sought in.
	SeekSparseRatio int = 4 // 10 ×0.88; 35 ×1.01
	// TrimCountsRatio cuts a facet's counts back to its limit when they pass it by one part in so many.
	TrimCountsRatio int = 4 // 5 ×1.09; 9 ×0.96
)

// These were not measured, and the sweep leaves them alone. They size arrays, or bound memory or the delay
// of a cancellation.
const (
	// PrefetchSets is how many sets are opened at a time, so that their misses of the cache overlap.
	PrefetchSets = 64
	// SetsPerPass is how many dense sets are counted in one pass over the matches.
	SetsPerPass = 8
	// CapFirstRows bounds the rows that the first batch under a cap is sized for.
	CapFirstRows = 1 << 16
	// CapMaxBatch bounds every later batch, to 4 MiB of rows.
	CapMaxBatch = 1 << 20
	// CapRankBatch is the first batch for a rank under a cap, which has no page to size it by.
	CapRankBatch = 64
	// CheckEvery is how many rows or values a tight loop handles between looks at its context.
	CheckEvery = 4096
	// CheckEverySets is the same for a loop over sets.
	CheckEverySets = 64
)
