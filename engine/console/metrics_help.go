package console

import (
	"fmt"
	"regexp"
	"strings"
)

// families has the type and the help text of each metric, by its name without "shortlist_".
var families = map[string]struct{ kind, help string }{
	"file_bytes":                          {"gauge", "The length of the database's file."},
	"background_errors_total":             {"counter", "Failed checkpoints, compactions, expiries, recurring rebuilds and delayed saves."},
	"items":                               {"gauge", "The items in a collection."},
	"links":                               {"gauge", "The links between a collection's values and measures."},
	"memory_bytes":                        {"gauge", "An estimate of the heap that a collection holds."},
	"snapshot_bytes":                      {"gauge", "The size of a collection's snapshot in the file."},
	"log_bytes":                           {"gauge", "The size of a collection's log in the file."},
	"rebuilding":                          {"gauge", "1 while a collection is being rebuilt."},
	"last_rebuild_timestamp_seconds":      {"gauge", "When a collection's last rebuild ended, or 0."},
	"field_memory_bytes":                  {"gauge", "An estimate of the heap that a field holds."},
	"field_built":                         {"gauge", "0 while a field needs a rebuild."},
	"feed_follows":                        {"gauge", "The follows in a feed."},
	"feed_memory_bytes":                   {"gauge", "An estimate of the heap that a feed's follows hold."},
	"mirror_lag_seconds":                  {"gauge", "How far a mirror may be behind its database."},
	"mirror_following":                    {"gauge", "1 while this server is connected to a mirror's database."},
	"mirror_loading":                      {"gauge", "1 while a mirror reads every item again."},
	"mirror_left_out_items":               {"gauge", "The items that a mirror could not read or index."},
	"mirror_last_error_timestamp_seconds": {"gauge", "When a mirror last failed, or 0."},
	"console_requests_total":              {"counter", "Requests to the console's API."},
	"console_request_duration_seconds":    {"histogram", "The times of requests to the console's API."},
}

// sampleFamily finds the name of a sample's family. A histogram's samples add a suffix to it.
var sampleFamily = regexp.MustCompile(`^shortlist_(\w+?)(?:_bucket|_sum|_count)?[{ ]`)

// withMetadata puts HELP and TYPE lines before each family of some sorted samples. The metrics package has no
// help texts, and writes types only under a global switch that is the host's to set.
func withMetadata(samples string) string {
	var text strings.Builder
	previous := ""
	for line := range strings.Lines(samples) {
		found := sampleFamily.FindStringSubmatch(line)
		if found == nil {
			continue // The host has set that switch.
		}
		if name := found[1]; name != previous {
			fmt.Fprintf(&text, "# HELP shortlist_%s %s\n# TYPE shortlist_%[1]s %[3]s\n", name, families[name].help, families[name].kind)
			previous = name
		}
		text.WriteString(line)
	}
	return text.String()
}
