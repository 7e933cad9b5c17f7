# The root's ./... skips the nested modules, which keep drivers and peers out of its go.mod.
NESTED := engine/replica cmd/petitions engine/internal/sqltest engine/internal/browsertest bench/peers
# One tag for all, so that SQLite is compiled once.
TAGS := sqlite_fts5
FUZZTIME ?= 3m

.PHONY: test lint build fuzz bench cliffs

# Every test; then the concurrent ones under the race detector, and the model tests on the pure Go kernels.
# The nested modules run verbosely, to name any test that skips for lack of a server or data.
test:
	go test ./...
	go test -race -short ./...
	go test -tags purego -short -run 'Agree' ./index ./engine
	set -e; for module in $(NESTED); do go test -C $$module -tags $(TAGS) -v ./...; done

lint:
	set -e; for module in . $(NESTED); do (cd $$module && go vet -tags $(TAGS) ./... && golangci-lint run --build-tags $(TAGS) ./...); done

# The type check, for every platform that has code of its own or none.
build:
	CGO_ENABLED=0 go build ./...
	CGO_ENABLED=0 GOARCH=arm64 go build ./...
	CGO_ENABLED=0 GOOS=windows go build ./...

fuzz:
	go test -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME) ./engine/internal/expr
	go test -run '^$$' -fuzz FuzzSnapshot -fuzztime $(FUZZTIME) ./engine/internal/codec
	go test -run '^$$' -fuzz FuzzLog -fuzztime $(FUZZTIME) ./engine/internal/codec
	go test -run '^$$' -fuzz FuzzBuild -fuzztime $(FUZZTIME) ./cmd/shortlist
	go test -run '^$$' -fuzz FuzzEntry -fuzztime $(FUZZTIME) ./engine
	go test -run '^$$' -fuzz FuzzFile -fuzztime $(FUZZTIME) ./persist

bench:
	go run -C bench/peers -tags $(TAGS) .

cliffs:
	go run ./engine/internal/cliffs
