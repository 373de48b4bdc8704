#!/bin/bash
# Drives the real window with real key and mouse events. Run it under xvfb-run, with the build folder as its argument.
set -euo pipefail
build=$1
work=$(mktemp -d)
viewer=
trap 'kill $viewer 2>/dev/null; rm -rf "$work"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Waits until a command succeeds; the limit only ends a run that has hung.
await() {
    for _ in $(seq 600); do
        "${@:2}" && return
        kill -0 "$viewer" || fail "the viewer ended while waiting for $1"
        sleep 0.2
    done
    fail "$1"
}

titled() { xdotool search --name "$1" >"$work/id"; }
shoot() { import -window root -crop "${2-400x300+380+60}" +repage "$work/$1.png"; }
brightness() { convert "$work/$1.png" -format '%[fx:int(1000 * mean)]' info:; }
settled() { shoot "$1" && sleep 1.5 && shoot again && compare -metric AE "$work/$1.png" "$work/again.png" null: 2>/dev/null; }
differs() { shoot now "${@:2}" && ! compare -metric AE -fuzz 10% "$work/$1.png" "$work/now.png" null: 2>/dev/null; }
brighter() { shoot now && (($(brightness now) > 2 * $(brightness "$1"))); }

start() {
    "$build/lighttight" view "$@" --size 800x450 --set bake.lines=128 &
    viewer=$!
    await "the bake on opening" titled '\(ready\)'
    xdotool windowmove "$(cat "$work/id")" 0 0 windowfocus "$(cat "$work/id")" mousemove 560 220
}

start "$build/assets/townhouse/townhouse.glb" --camera cellar
await "a still picture" settled dark
(($(brightness dark) > 20)) || fail "the cellar is black"
xdotool key 1
await "plain cells to leak into the cellar" brighter dark
xdotool key 3
await "the first bake to come back" eval '! differs dark'
xdotool keydown w sleep 1 keyup w
await "W to move the camera" differs dark
await "a still picture" settled moved
xdotool mousedown 3 sleep 1 mousemove_relative 60 0 sleep 0.5 mousemove_relative 60 0 sleep 1 mouseup 3
await "the right button to turn the camera" differs moved
kill "$viewer"
wait "$viewer" || true

start "$build/assets/leaky-house/leaky-house.glb"
xdotool key l
await "the leak check" titled '\(errors: 7\)'
await "a still picture" settled outside
xdotool mousemove 60 122 sleep 0.5 mousedown 1 sleep 0.5 mouseup 1
await "a click on a finding to fly there" differs outside
for tab in 200 85 25; do # Settings, Motion and Light
    shoot before 280x400+0+30
    xdotool mousemove $tab 18 sleep 0.5 mousedown 1 sleep 0.5 mouseup 1
    await "the panel at $tab" differs before 280x400+0+30
done
sleep 1
kill -0 "$viewer" || fail "a panel ended the viewer"
echo "passed"
