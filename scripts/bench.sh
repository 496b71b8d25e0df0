#!/usr/bin/env bash
# Times regate as a whole process, for docs/performance.md: bash scripts/bench.sh
# It needs Go, jq, hyperfine, GNU time, opa and conftest, and an idle machine.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
examples=$root/testdata/examples
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$root" && CGO_ENABLED=0 go build -trimpath -o "$work/regate" ./cmd/regate)
cd "$work"

# Holds and closes have exit codes of their own.
timed() { hyperfine --shell=none --ignore-failure --warmup 3 --export-json times.json "$@" >/dev/null 2>&1; }
medians() { jq -r '.results[] | "  \(.median * 1000 | round) ms  \(.command[:72])"' times.json; }

compare() {
  ./regate export out "$@" >/dev/null
  timed --runs 50 "./regate eval pr.json $*" \
    'opa eval --data out --input input.json data.regate.decision' \
    'conftest test --policy out --data out input.json'
  medians
}

cp "$examples/minor-clean.json" pr.json
./regate input pr.json >input.json
./regate eval pr.json >/dev/null
echo "One pull request, with the built-in rules:"
compare
echo "With a rule of one's own, which uses the library:"
cp -r "$root/testdata/cookbook/regate/rules/team/migration_check" own
compare --policy own

echo "6,000 snapshots:"
mkdir many
for i in $(seq 1000); do
  for example in "$examples"/*.json; do ln -s "$example" "many/$i-${example##*/}"; done
done
many=(many/*.json)
command time --quiet -f '  %e s, %M KB' ./regate eval --format json "${many[@]}" >decisions.jsonl || true
test "$(grep -c '^{"verdict"' decisions.jsonl)" = 6000

echo "3,000 files with 20 changed lines each:"
jq '.pull_request.changed_files = 3000 | .files = [range(3000) | {
  filename: "pkg\(. % 50)/file\(.).go", status: "modified", additions: 10, deletions: 10,
  patch: ("@@ -1,10 +1,10 @@\n" + "-\treturn send(request)\n" * 10 + "+\treturn retry(2, send, request)\n" * 10)}]' \
  "$examples/prow-labels.json" >large.json
timed --runs 10 './regate eval large.json'
medians
command time --quiet -f '  %M KB' ./regate eval large.json >/dev/null || true
