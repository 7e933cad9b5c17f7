package engine

// Arrange puts rows that were fetched by id into the order of a page's ids. Ids with no row, because
// it was deleted since, are left out, and so are rows that were not asked for.
func Arrange[R any, K comparable](ids []K, rows []R, id func(R) K) []R {
	places := make(map[K]int, len(rows))
	for place, row := range rows {
		places[id(row)] = place
	}
	arranged := make([]R, 0, len(ids))
	for _, id := range ids {
		if place, found := places[id]; found {
			arranged = append(arranged, rows[place])
		}
	}
	return arranged
}
