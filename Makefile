# The root's ./... skips the nested modules, which keep drivers, NATS and peers out of its go.mod.
INTEGRATION := internal/integration
MODULES := engine/replica engine/mirror/postgres cmd/petitions bench/peers $(INTEGRATION)
# The folders of the tests. Each is a target of its own, so that it can be skipped or ordered.
QUICK := . engine/mirror/postgres cmd/petitions
LONG := engine/replica $(INTEGRATION)/browsertest
RELEASE := $(INTEGRATION)/releasetest
# These need a C and a C++ compiler, as does the race detector.
NATIVE := $(INTEGRATION)/sqltest $(INTEGRATION)/mirrortest bench/peers
HAS_COMPILERS := $(and $(filter 1,$(shell go env CGO_ENABLED)),$(shell command -v $$(go env CXX)))
RACE := $(if $(HAS_COMPILERS),-race)
# One tag for all, so that SQLite is compiled once.
TAGS := sqlite_fts5
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
# The cases for each property, of rapid's usual 100.
export RAPID_CHECKS ?= 30
SHELL := /bin/bash -o pipefail

MODULE_TESTS := $(addprefix test/,$(QUICK) $(LONG) $(NATIVE) $(RELEASE))
MODULE_LINTS := $(addprefix lint/,. $(MODULES))
FUZZ_TESTS := $(shell grep -r --include='*_test.go' '^func Fuzz' . | sed -E 's|^\./(.*)/[^/]*:func (Fuzz[A-Za-z]*).*|fuzz/\1/\2|')
.PHONY: test test-long test/race test/purego test/arm64 $(MODULE_TESTS) lint $(MODULE_LINTS) build dist install-test api
.PHONY: fuzz $(FUZZ_TESTS) mutants bench compare cliffs sweep soak

# These need only Go. A test that lacks a program or data is named, and fails if CI is set.
test: $(addprefix test/,$(QUICK))
	@echo "Left for make test-long: the race detector, other processors, NATS, the browser, SQL servers, peers, the manual and fuzzing."

# The manual's commands come late, when what they build has been compiled.
test-long: test/race test/purego test/arm64 $(addprefix test/,$(LONG) $(NATIVE))
	@$(MAKE) --no-print-directory test/$(RELEASE) fuzz FUZZTIME=1000x

without_compilers = @echo "SKIP $(1): it needs a C and a C++ compiler"; test -z "$$CI"

# The packages that start goroutines or share memory between them, less the slow tests that do neither.
CONCURRENT := ./persist ./engine ./engine/cache ./engine/console ./engine/feed ./engine/measure ./engine/internal/store
test/race:
	$(if $(HAS_COMPILERS),go test -race -short -skip 'LargeModel|DamagedCopies|CanBeStopped' $(CONCURRENT),$(call without_compilers,the race detector))

test/purego:
	go test -tags purego -short -run 'Agree' ./index ./engine

# The NEON kernels, under an emulator unless this is their processor.
QEMU_ARM64 := $(shell command -v qemu-aarch64)
without_emulator = @echo "SKIP the arm64 kernels: they need qemu-aarch64"; test -z "$$CI"
test/arm64:
ifneq ($(shell go env GOARCH),arm64)
	$(if $(QEMU_ARM64),GOARCH=arm64 CGO_ENABLED=0 go test -exec $(QEMU_ARM64) ./index ./engine/internal/plan,$(without_emulator))
endif

# gotestsum ends each run by naming the tests that skipped, with their reasons.
go_test = cd $(@:test/%=%) && go run gotest.tools/gotestsum@v1.13.0 --format standard-quiet -- -tags $(TAGS) $(FLAGS) ./...
test/engine/replica: FLAGS = $(RACE) -parallel 4
# These read files and build programs outside their module, which the test cache does not see.
test/$(INTEGRATION)/%: FLAGS = -count=1
# These mostly wait for their servers, so many run at once.
test/$(INTEGRATION)/mirrortest: FLAGS = -count=1 $(RACE) -parallel 6
$(addprefix test/,$(QUICK) $(LONG) $(RELEASE)):
	$(go_test)

$(addprefix test/,$(NATIVE)):
	$(if $(HAS_COMPILERS),$(go_test),$(call without_compilers,$(@:test/%=%)))

lint: $(MODULE_LINTS)

$(MODULE_LINTS):
	cd $(@:lint/%=%) && go vet -tags $(TAGS) ./... && golangci-lint run --allow-parallel-runners --build-tags $(TAGS) ./...

# The type check. The second covers the packages with code for other processors and systems.
build:
	CGO_ENABLED=0 go build ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=arm64 go build ./index ./persist ./engine ./engine/mirror
	GOARCH=arm64 go vet ./index
	GOARCH=riscv64 go build ./index

# Static binaries of the tool, each packed with the licences and the manual; and the last commit's source.
dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
	  export CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/}; name=shortlist-$$GOOS-$$GOARCH; \
	  go build -trimpath -ldflags '-s -w' -o dist/$$name/ ./cmd/shortlist; \
	  cp -R LICENSE README.md docs dist/$$name/; \
	  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/shortlist | sort -u | \
	    while read -r module dir; do echo "==== $$module"; ls -d "$$dir"/* | grep -E '/(LICEN[CS]E|COPYING)[^/]*$$' | xargs cat; done >dist/$$name/THIRD-PARTY-LICENSES; \
	  tar -C dist -czf dist/$$name.tar.gz $$name; rm -r dist/$$name; \
	done
	git archive --prefix shortlist/ -o dist/shortlist-source.tar.gz HEAD

# Installs the last commit, and the package for this machine, as a user would. It takes a few minutes.
install-test:
	go test -C $(INTEGRATION)/releasetest -tags install -count=1 -v -run Install .

# Records names that were added. It refuses to record a break.
api:
	RECORD_API=1 go test -C $(INTEGRATION)/releasetest -count=1 -run API .

# Every fuzz test in turn, or one: make fuzz/engine/FuzzCursor FUZZTIME=1h
FUZZTIME ?= 2m
fuzz: $(FUZZ_TESTS)

$(FUZZ_TESTS):
	go test -C $(dir $(@:fuzz/%=%)) -run '^$$' -fuzz '^$(notdir $@)$$' -fuzztime $(FUZZTIME) -fuzzminimizetime 100x

# A new sample of mutants, or some again: make mutants FLAGS='-only sorted/tree.go'
mutants:
	go run ./internal/mutants $(FLAGS)

bench:
	go run -C bench/peers -tags $(TAGS) .

# Times the working tree against a commit, in turns: make compare COMMIT=329ad01 BENCH='Lists|Add'
COMMIT ?= HEAD
BENCH ?= Lists
ROUNDS ?= 6
compare:
	bench/compare.sh '$(COMMIT)' '$(BENCH)' $(ROUNDS) $(FLAGS)

cliffs:
	go run ./engine/internal/cliffs

sweep:
	go run ./engine/internal/cliffs -sweep -queries 2000

soak:
	go run ./bench/soak
