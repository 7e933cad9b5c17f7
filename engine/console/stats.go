package console

import (
	"context"
	"encoding/json"

	"github.com/shortlist/shortlist/engine"
)

type statsAnswer struct {
	engine.Stats
	LastError string `json:"lastError,omitempty"`
}

func stats(_ context.Context, c *apiCall) ([]byte, error) {
	if err := c.finish(); err != nil {
		return nil, err
	}
	answer := statsAnswer{Stats: c.db.Stats()}
	if err := answer.Stats.LastError; err != nil {
		answer.LastError = err.Error()
	}
	return json.Marshal(answer)
}
