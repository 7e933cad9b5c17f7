// Package field says what a kind of field must provide.
package field

// A Kind is one way to index a property of items.
type Kind struct {
	// Name is the public constructor's name in lower case. Statistics and messages show it.
	Name string
	Traits
}
