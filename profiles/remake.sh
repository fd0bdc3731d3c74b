#!/usr/bin/env bash
# Remakes the Tracy captures, their CSVs and the chart. Nothing is replaced unless all succeed.
#
#   profiles/remake.sh [FOLDER]    FOLDER defaults to the one that holds this script
#
# PROFILE chooses the cargo profile (release), and TRACY_PORT the port on 127.0.0.1 (8086).
set -euo pipefail

readonly TRACY_VERSION=0.14.0 CLIENT_SYS_VERSION=0.29.0
readonly SCENES=(uniform clustered) STRATEGIES=(grid quadtree rtree)
readonly BODIES=100000 FRAMES=300 MOST_BYTES=1000000 MOST_SECONDS=120
export TRACY_PORT=${TRACY_PORT:-8086}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
out=${1:-$here}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Tracy's programs print their version above their usage.
check_tracy_program() {
    command -v "$1" > /dev/null || fail "$1 is not on PATH; build it from Tracy $TRACY_VERSION"
    local found
    found=$(timeout 10 "$1" 2>&1 | grep -Eo '[0-9]+\.[0-9]+\.[0-9]+' | head -n 1 || true)
    [[ $found == "$TRACY_VERSION" ]] ||
        fail "$1 has version ${found:-unknown}, but the client needs Tracy $TRACY_VERSION"
}

build() {
    cargo build --manifest-path "$here/../Cargo.toml" --locked --package hitgrid --bin hitgrid \
        --example fluid --example horde --features tracy --profile "${PROFILE:-release}" \
        --message-format json-render-diagnostics |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

frame_ms() {
    awk 'END { print $2 }'
}

# Runs a command with --tracy, and writes NAME.tracy and its CSVs. ZONE must occur in every frame.
record() {
    local name=$1 zone=$2 file=$draft/$1
    shift 2
    timeout $MOST_SECONDS "$@" --tracy > "$draft/bench.log" 2>&1 &
    bench=$!
    timeout $MOST_SECONDS tracy-capture -a 127.0.0.1 -p "$TRACY_PORT" -o "$file.tracy" \
        > "$draft/capture.log" 2>&1 ||
        fail "tracy-capture failed or timed out: $(tail -n 3 "$draft/capture.log" "$draft/bench.log")"
    wait "$bench" || fail "$name failed or timed out: $(cat "$draft/bench.log")"
    bench=

    timeout $MOST_SECONDS tracy-csvexport "$file.tracy" > "$file.csv" &&
        timeout $MOST_SECONDS tracy-csvexport -e "$file.tracy" > "$file.self.csv" ||
        fail "tracy-csvexport cannot read $name.tracy"
    local frames
    frames=$(awk -F, -v zone="$zone" '$1 == zone { count += $6 } END { print count + 0 }' "$file.csv")
    ((frames >= FRAMES)) || fail "$name.tracy has $frames frames of $FRAMES"
    (($(wc -c < "$file.tracy") < MOST_BYTES)) || fail "$name.tracy is over 1 MB"
}

capture() {
    local run=("$hitgrid" bench --scene "$1" --strategy "$2" --bodies $BODIES --frames $FRAMES --threads 1)
    record "$1-$2" frame "${run[@]}"
    echo "  median frame: $(frame_ms < "$draft/bench.log") ms while recording," \
        "$(timeout $MOST_SECONDS "${run[@]}" 2> /dev/null | frame_ms) ms with no viewer" >&2
    charted+=("$draft/$1-$2.self.csv")
}

for program in cargo timeout awk; do
    command -v $program > /dev/null || fail "$program is not on PATH"
done
check_tracy_program tracy-capture
check_tracy_program tracy-csvexport
grep -A1 '^name = "tracy-client-sys"' "$here/../Cargo.lock" | grep -qF "\"$CLIENT_SYS_VERSION\"" ||
    fail "Tracy $TRACY_VERSION needs: cargo update tracy-client-sys --precise $CLIENT_SYS_VERSION"

built=$(build)
hitgrid=$(grep '/hitgrid$' <<< "$built")
fluid=$(grep '/fluid$' <<< "$built")
horde=$(grep '/horde$' <<< "$built")
draft=$(mktemp -d)
bench=
charted=()
trap '[[ -z $bench ]] || kill "$bench" 2> /dev/null || true; rm -rf "$draft"' EXIT

for scene in "${SCENES[@]}"; do
    for strategy in "${STRATEGIES[@]}"; do
        echo "capturing $strategy on $scene" >&2
        capture "$scene" "$strategy"
    done
done
echo "capturing the fluid" >&2
record fluid "point index" env RAYON_NUM_THREADS=1 "$fluid" $BODIES $FRAMES "$draft/fluid.picture"
echo "capturing the horde" >&2
record horde "move crowd" env RAYON_NUM_THREADS=1 "$horde" --headless
LC_ALL=C awk -v bodies=$BODIES -f "$here/chart.awk" "${charted[@]}" > "$draft/phases.svg"
mkdir -p "$out"
mv "$draft"/*.{tracy,csv,svg} "$out"
