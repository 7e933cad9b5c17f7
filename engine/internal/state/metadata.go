package state

import "maps"

// Metadata are small named values that are saved and replicated with a collection's content, such as a
// mirror's position in its source. No query reads them, and they outlive a rebuild.
//
// A Metadata is never changed once it is shared. In a version, a name that is absent has the value "".
// In a change, that value removes the name.
type Metadata map[string]string

// After returns a version's metadata after a change's.
func (m Metadata) After(change Metadata) Metadata {
	if len(change) == 0 {
		return m
	}
	next := m.merged(change)
	maps.DeleteFunc(next, func(_, value string) bool { return value == "" })
	return next
}

// merged returns a change's metadata together with a later change's.
func (m Metadata) merged(later Metadata) Metadata {
	if len(later) == 0 {
		return m
	}
	both := make(Metadata, len(m)+len(later))
	maps.Copy(both, m)
	maps.Copy(both, later)
	return both
}

// Agrees reports whether each of the expected names has its expected value.
func (m Metadata) Agrees(expected Metadata) bool {
	for name, value := range expected {
		if m[name] != value {
			return false
		}
	}
	return true
}

// ApplyMetadata sets and removes metadata.
func (d *Draft) ApplyMetadata(change Metadata) { d.next.Metadata = d.next.Metadata.After(change) }
