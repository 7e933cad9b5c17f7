// Package tuning holds every number that steers a query. None of them can change an answer.
package tuning

// A Cost is roughly nanoseconds on a 2 GHz core. Only the ratios between costs matter.
type Cost = float64

const (
	ProbeDense  Cost = 1.3
	ProbeColumn Cost = 4.5
	InvertRow   Cost = 2
	TallyRow    Cost = 1.2
	ProbeList   Cost = 35
	ProbeSparse Cost = 40
	ProbeText   Cost = 100
	PlanGroup   Cost = 2000
	ListRow     Cost = 1.8
	OpenSet     Cost = 30
	FindValue   Cost = 100
	SeekOrder   Cost = 300
	StepBlock   Cost = 30
	DistantRow  Cost = 1.7
	NarrowRow   Cost = 0.1
	SummedRow   Cost = 0.003
	PickRow     Cost = 2.5
	SortRow     Cost = 12
	ReadWord    Cost = 0.1
	CountWord Cost = 1
	FinalSortSteps = 2.0

	StorePasses      = 2.0
	CountPasses      = 3.0
	CombinePasses    = 4.0
	ComplementPasses = 8.0
	ComplementSeeks  = 4.0
	DeduplicateSorts = 3.0
	PartialPageWords = 256
	CountSparseRow Cost = 1.55
	ReadCount Cost = 1
	BucketRow Cost = 35

	ListDensity     = 32
	CorrelatedShare = 0.7
	WideRangeShare  = 31.0 / 32
	FuseAbovePasses = 3.0
	LazyListFrom    = 512
	GuessListFrom   = 48
	MaxTrigrams     = 4
	MaxTrigramRatio = 16

	TrivialPickSeeks   = 4.0
	TrialShare         = 0.5
	LongShotShare      = 0.2
	WastePenalty       = 0.5
	MinTrialSeeks      = 4.0
	RefineTrialShare   = 0.25
	RefineTrialWalks   = 4.0
	RetryTrialShare    = 0.25
	ConvincingMatches  = 32
	SunkCostShare      = 2.0 / 3
	SwitchToScanFinds  = 2.0
	SwitchToScanMargin = 1.5
	MergeChildShare    = 0.125
	MergeMinPasses     = 12.0
	MergeMaxShare      = 1.0 / 3
	SampleFromSeeks    = 16.0
	SampleRows         = 16384
	FirstBatchMargin   = 1.25
	FirstBatchExtra    = 16.0
	GapBlockSpread     = 16

	HeadDeviations   = 3.0
	HeadExtraMatches = 2.0
	HeadMaxShare     = 0.5

	PickBelowGroups   = 6.0
	SmallGroupRows    = 128
	GroupPrepareShare = 0.5
	GroupTrialShare   = 0.5
	GroupOverrun      = 2.0

	TopKSlack         = 16
	InsertionSortRows = 12

	CapReadAhead = 2
	CapGrowth    = 4
	CapFirstRows = 65536
	CapMaxBatch  = 1048576
	CapRankBatch = 64

	CommonValueRows = 64
	SeekSparseRatio = 4
	TrimCountsRatio = 4

	BatchRows      = 512
	PrefetchSets   = 64
	SetsPerPass    = 8
	CheckEvery     = 4096
	CheckEverySets = 64
)
