// Package servers starts real database servers for tests. Each listens on a Unix socket only.
package servers
