// Package mirrortest tests and measures package mirror against real PostgreSQL, MariaDB, SQLite and NATS.
package mirrortest
