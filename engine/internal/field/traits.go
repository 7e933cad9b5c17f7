package field

// Traits say what the fields of a kind can do. Code outside a kind's package asks these, and never
// which kind a field is.
type Traits struct {
	// Sortable is set if items can be ordered by the field.
	Sortable bool
	// Tagged is set if the field holds tag values, which can be counted, suggested and linked.
	Tagged bool
	// Scored is set if the field holds a score, which can be put in buckets, summarized and added to.
	Scored bool
	// Searchable is set if the field holds long text, which is searched and never compared.
	Searchable bool
	// Ranked is set if the field holds words, by which items are matched and ranked. Its Indexer is a [Searcher].
	Ranked bool
	// Located is set if the field holds a place on Earth. Its Reader is a [Locator].
	Located bool
	// MultiValued is set if one item can have several values.
	MultiValued bool
	// Prefix is set if the field's name is only a prefix. The data names the fields that queries use,
	// and the other traits describe those.
	Prefix bool
	// Counter is set if the field holds events, and its index is a [Counter]. Queries use its members.
	Counter bool
	// Derived is set if the field is a counter's member, whose values cannot be written.
	Derived bool
	// Temporal is set if the values are times.
	Temporal bool
	// Boolean is set if the only values are true and false.
	Boolean bool
	// Foldable is set if a definition may ask for the values to be folded.
	Foldable bool
	// Followable is set if the field can hold the authors that a feed's readers follow.
	Followable bool
}

// Settable reports whether the field can be written to by itself, without a Put.
func (t Traits) Settable() bool { return t.Counter || t.Scored && !t.Derived }
