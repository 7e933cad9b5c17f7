package index

// An Edit is one writer's batch of changes. The first change to a page copies it and marks the copy
// as the Edit's own, so that later changes in the batch are made in place.
//
// A value copied in the middle of a batch may therefore still change. Call Done before sharing the
// results, and do not use the Edit again. To abandon a batch, drop the values it changed.
//
// A nil Edit makes each change a batch of its own.
type Edit struct {
	owned []*bitmapSet // the mutable copies that Done must freeze
}

// Done ends the batch and makes what it changed safe to share.
func (e *Edit) Done() {
	for _, set := range e.owned {
		set.freeze()
	}
	e.owned = nil
}
