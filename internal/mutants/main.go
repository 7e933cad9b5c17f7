// Command mutants measures how many small faults the tests catch. It changes one operator at a time,
// as go-gremlins/gremlins does, in a random sample of places, and lists the changes that no test notices.
//
// Gremlins itself cannot take a sample, and trying every mutant would take days.
// The source is never written to: each mutant reaches the compiler through an overlay.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

func main() {
	log.SetFlags(0)
	sample := flag.Int("sample", 100, "how many mutants to try")
	seed := flag.Uint64("seed", rand.Uint64N(1e6), "chooses the sample (a new one by default)")
	only := flag.String("only", "", "a regular expression for the places to mutate, such as 'sorted/|store/log.go:41:'")
	jobs := flag.Int("jobs", runtime.NumCPU(), "how many mutants to try at once")
	flag.Parse()
	places, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	if err := run(*sample, *seed, places, *jobs); err != nil {
		log.Fatal(err)
	}
}

func run(sample int, seed uint64, places *regexp.Regexp, jobs int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	packages, err := listPackages(ctx, targets...)
	if err != nil {
		return err
	}
	packages = slices.DeleteFunc(packages, func(p goPackage) bool { return spared.MatchString(p.ImportPath) })
	mutants, err := findMutants(packages)
	if err != nil {
		return err
	}
	mutants = slices.DeleteFunc(mutants, func(m mutant) bool { return !places.MatchString(m.String()) })
	random := rand.New(rand.NewPCG(seed, 0))
	random.Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
	chosen := mutants[:min(sample, len(mutants))]
	fmt.Printf("Trying %d of %d mutants, with seed %d.\n", len(chosen), len(mutants), seed)

	suites, err := measureSuites(ctx, packages, chosen)
	if err != nil {
		return err
	}
	counts, err := tryAll(ctx, chosen, suites, jobs)
	if err != nil {
		return err
	}
	viable := len(chosen) - counts[invalid]
	fmt.Printf("Caught %d of the %d that compile; %d survived, and no test reaches %d.\n", counts[caught]+counts[hung], viable, counts[survived], counts[unreached])
	return nil
}

// tryAll prints each mutant's outcome as soon as it is known, and counts the outcomes.
func tryAll(ctx context.Context, mutants []mutant, suites []suite, jobs int) (map[outcome]int, error) {
	var mu sync.Mutex
	counts := map[outcome]int{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for _, m := range mutants {
		group.Go(func() error {
			result, err := try(ctx, m, suites)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			counts[result]++
			fmt.Printf("%-9s %s\n", result, m)
			return nil
		})
	}
	return counts, group.Wait()
}
