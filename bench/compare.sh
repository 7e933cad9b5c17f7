#!/usr/bin/env bash
# Times the working tree against a commit, in turns, and prints benchstat's table.
#
#   bench/compare.sh COMMIT [PATTERN [ROUNDS [FLAG...]]]
#
# Both sides run the working tree's benchmarks, which use only the public API.
set -euo pipefail
cd "$(dirname "$0")/.."

commit=${1:?name a commit to compare with}
pattern=${2:-Lists}
rounds=${3:-6}
flags=("${@:4}")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/tree"
git archive "$commit" | tar -x -C "$work/tree"
rm -rf "$work/tree/bench"
mkdir "$work/tree/bench"
cp -R bench/*.go bench/internal "$work/tree/bench"
# A file that uses a name which the commit lacks does not compile there, and is left out on that side.
until errors=$(go test -C "$work/tree" -c -o "$work/old.test" ./bench 2>&1); do
  newer=$(grep -o '^bench/[^:]*\.go' <<<"$errors" | sort -u) || { echo "$errors" >&2; exit 1; }
  for file in $newer; do
    echo "$commit cannot compile $file, which is left out" >&2
    rm "$work/tree/$file"
  done
done
go test -c -o "$work/new.test" ./bench

# Taking turns lets a slow spell of the machine affect both sides alike.
for round in $(seq "$rounds"); do
  echo "round $round of $rounds" >&2
  for side in old new; do
    "$work/$side.test" -test.run '^$' -test.bench "$pattern" -test.benchtime 300ms "${flags[@]}" >>"$work/$side" ||
      { cat "$work/$side" >&2; exit 1; }
  done
done
go run golang.org/x/perf/cmd/benchstat@v0.0.0-20260908200009-22c9c6c9d4da "$commit=$work/old" "working tree=$work/new"
