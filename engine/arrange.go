package engine

// Arrange puts rows that were fetched by id into the order of a page's ids. Ids with no row, because
// it was deleted since, are left out, and so are rows that were not asked for.
func Arrange[R any, K comparable](ids []K, rows []R, id func(R) K) []R {
	indexes := make(map[K]int, len(rows))
	for i, row := range rows {
		indexes[id(row)] = i
	}
	arranged := make([]R, 0, len(ids))
	for _, id := range ids {
		if i, found := indexes[id]; found {
			arranged = append(arranged, rows[i])
		}
	}
	return arranged
}
