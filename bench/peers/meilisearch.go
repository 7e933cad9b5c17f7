package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/shortlist/shortlist/bench/internal/workload"
)

// A meilisearch is a process that this program started. It listens on a loopback port.
type meilisearch struct {
	process *exec.Cmd
	address string
	// These count the searches since the last prepare, and the time that the server reported for them.
	searches int
	reported time.Duration
}

func loadMeilisearch(ctx context.Context, dir string, petitions []workload.Petition, texts []string) (searchPeer, error) {
	m, err := startMeilisearch(ctx, dir)
	if err != nil {
		return searchPeer{}, err
	}
	if err := m.load(ctx, petitions, texts); err != nil {
		m.stop()
		return searchPeer{}, err
	}
	return searchPeer{
		name:     "Meilisearch",
		prepare:  func(s workload.RankedSearch) (pageQuery, error) { return m.prepare(ctx, s), nil },
		close:    m.stop,
		reported: m.meanTime,
	}, nil
}

func startMeilisearch(ctx context.Context, dir string) (*meilisearch, error) {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &meilisearch{address: free.Addr().String()}
	if err := free.Close(); err != nil {
		return nil, err
	}
	m.process = exec.CommandContext(ctx, "meilisearch", "--http-addr", m.address, "--no-analytics", "--log-level", "OFF",
		"--http-payload-size-limit", "4GB", "--max-indexing-memory", "1GiB")
	m.process.Dir = dir
	if err := m.process.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		_, err := ask[struct{}](ctx, m, "GET /health", nil)
		if err == nil {
			return m, nil
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			m.stop()
			return nil, fmt.Errorf("it did not start: %w", err)
		}
	}
}

// stop ends the server. It ignores errors, because the server's data is thrown away.
func (m *meilisearch) stop() {
	_ = m.process.Process.Kill()
	_ = m.process.Wait()
}

// ask sends JSON to a route, such as "GET /health", and decodes the answer.
func ask[Answer any](ctx context.Context, m *meilisearch, route string, body []byte) (answer Answer, err error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, "http://"+m.address+path, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		return answer, fmt.Errorf("%s: %s", route, text)
	}
	return answer, json.Unmarshal(text, &answer)
}

// runTask starts one of the server's tasks, and waits for its end.
func (m *meilisearch) runTask(ctx context.Context, route string, body []byte) error {
	started, err := ask[struct{ TaskUID int }](ctx, m, route, body)
	if err != nil {
		return err
	}
	for ; ; time.Sleep(50 * time.Millisecond) {
		task, err := ask[struct {
			Status string
			Error  json.RawMessage
		}](ctx, m, fmt.Sprint("GET /tasks/", started.TaskUID), nil)
		if err != nil || task.Status == "succeeded" {
			return err
		}
		if task.Status == "failed" {
			return fmt.Errorf("%s: %s", route, task.Error)
		}
	}
}

func (m *meilisearch) load(ctx context.Context, petitions []workload.Petition, texts []string) error {
	// The total is exact only up to maxTotalHits.
	settings := fmt.Appendf(nil, `{"searchableAttributes": ["text"], "filterableAttributes": ["active", "locale"],
		"displayedAttributes": ["id"], "pagination": {"maxTotalHits": %d}}`, len(petitions))
	if err := m.runTask(ctx, "PATCH /indexes/petitions/settings", settings); err != nil {
		return err
	}
	type document struct {
		ID     int64  `json:"id"`
		Text   string `json:"text"`
		Active bool   `json:"active"`
		Locale string `json:"locale"`
	}
	var documents []document
	for _, p := range petitions {
		documents = append(documents, document{p.ID, texts[p.ID-1], p.Active, term(p.Locale)})
	}
	body, err := json.Marshal(documents)
	if err != nil {
		return err
	}
	return m.runTask(ctx, "POST /indexes/petitions/documents?primaryKey=id", body)
}

// meilisearchText turns off what a search does not ask for. Quotes forbid typos, and a space ends the last word.
func meilisearchText(s workload.RankedSearch) string {
	switch {
	case s.Prefix:
		return s.Text
	case s.Typos:
		return s.Text + " "
	}
	return `"` + strings.ReplaceAll(s.Text, " ", `" "`) + `"`
}

func (m *meilisearch) prepare(ctx context.Context, s workload.RankedSearch) pageQuery {
	m.searches = 0
	m.reported = 0
	filter := "null"
	if s.Tagged {
		filter = fmt.Sprintf(`"active = true AND locale = %s"`, term(0))
	}
	body := fmt.Appendf(nil, `{"q": %q, "filter": %s, "hitsPerPage": %d, "matchingStrategy": "all"}`, meilisearchText(s), filter, workload.PageSize)
	return func() (a answer, err error) {
		result, err := ask[struct {
			Hits                        []struct{ ID int64 }
			TotalHits, ProcessingTimeMs int
		}](ctx, m, "POST /indexes/petitions/search", body)
		for _, hit := range result.Hits {
			a.ids = append(a.ids, hit.ID)
		}
		a.total = result.TotalHits
		m.searches++
		m.reported += time.Duration(result.ProcessingTimeMs) * time.Millisecond
		return a, err
	}
}

// meanTime adds half a millisecond, because the server rounds its times down to whole ones.
func (m *meilisearch) meanTime() time.Duration {
	return m.reported/time.Duration(m.searches) + time.Millisecond/2
}
