package console

import (
	"context"
	"encoding/json"
)

// hints says why a filter may match nothing. They are no part of a query's answer, because its ETag does not
// cover the other values of a field.
func hints(ctx context.Context, c *apiCall) ([]byte, error) {
	where := c.where()
	view, err := c.view()
	if err != nil {
		return nil, err
	}
	found, err := view.Hints(ctx, where)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string][]string{"hints": append([]string{}, found...)})
}
