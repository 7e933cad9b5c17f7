// Package store is the write path: it orders writes, saves them, and publishes versions to readers.
//
// # The path of a write
//
// [Collection.Update] runs a function on a [Tx]. The database's backend puts the transaction in order:
// the local backend by a lock, and a [Replica] by a log that several servers share. Either way the
// result is an update, and Collection.install makes it the collection's head and hands it to the
// storage, which is a file or nothing. Once it is as durable as the options ask, Collection.publish
// shows it to readers as a [View], and tells each [Observer] of it as a [Commit].
//
// Rebuilds, compactions, restores, drops and definitions are updates too, and end in the same two functions.
//
// Whatever must be saved in one commit with a transaction's data, such as a mirror's position in its
// source, is metadata: see [Tx.SetMetadata].
//
// # Locks
//
// Readers take no lock. Everything else takes them in this order:
//
//	Collection.proposing   one transaction's function at a time in a replica's collection
//	Replica.applying       one run of log entries at a time
//	Collection.headLock    one maker of the next version at a time in a collection
//	fileStorage.flushing   one commit to the file at a time
//	DB.mu                  the fields that say so; never held across I/O or a user's function
package store
