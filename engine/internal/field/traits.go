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
	// MultiValued is set if one item can have several values.
	MultiValued bool
	// Prefix is set if the field's name is only a prefix. The data names the fields that queries use,
	// and the other traits describe those.
	Prefix bool
	// Temporal is set if the values are times.
	Temporal bool
	// Boolean is set if the only values are true and false.
	Boolean bool
	// Foldable is set if a definition may ask for the values to be folded.
	Foldable bool
	// Followable is set if the field can hold the authors that a feed's readers follow.
	Followable bool
}
