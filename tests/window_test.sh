#!/bin/bash
# Drives the real window with real key and mouse events. Run it under xvfb-run, with the build folder as its argument.
set -euo pipefail
build=$1
work=$(mktemp -d)
viewer=
export XDG_CONFIG_HOME=$work/config
trap 'kill $viewer 2>/dev/null || true; rm -rf "$work"' EXIT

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
shoot() { import -window root -crop "${2-800x500+420+100}" +repage "$work/$1.png"; }
brightness() { convert "$work/$1.png" -format '%[fx:int(1000 * mean)]' info:; }
settled() { shoot "$1" && sleep 1.5 && shoot again && compare -metric AE "$work/$1.png" "$work/again.png" null: 2>/dev/null; }
differs() { shoot now "${@:2}" && ! compare -metric AE -fuzz 10% "$work/$1.png" "$work/now.png" null: 2>/dev/null; }
brighter() { shoot now && (($(brightness now) > 2 * $(brightness "$1"))); }

click() { xdotool mousemove "$1" "$2" sleep 0.6 mousedown 1 sleep 0.6 mouseup 1 sleep 0.6; }
says() { "$build/lighttight" "${@:2}" --quiet 2>/dev/null >"$work/said" || true; grep -Eq "$1" "$work/said"; }
saved() { jq -e "$1" "$side" >/dev/null 2>&1; }
saves() { xdotool key ctrl+s && await "$1" saved "$2" && await "the title to lose its star" titled 'glb \('; }

start() {
    "$build/lighttight" view "$@" --size 1280x720 --set bake.lines=128 --set render.antiAliasing=false &
    viewer=$!
    await "the bake on opening" titled '\(ready\)'
    xdotool windowmove "$(cat "$work/id")" 0 0 windowfocus "$(cat "$work/id")" mousemove 800 400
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

scene=$work/house.glb
side=$work/house.lighttight.json
cp "$build/assets/leaky-house/leaky-house.glb" "$scene"
start "$scene"
xdotool key l
await "the leak check" titled '\(errors: 7\)'
await "a still picture" settled outside
click 40 143 # sorts by kind
click 60 238 # the missing portal
await "a click on a finding to fly there" differs outside
await "a still picture" settled unlit
click 170 338 # its fix
await "the finding to go" titled '\* \(errors: 6\)'
await "the room to brighten" brighter unlit

afterglow='[.volumes[].LT_scene_box | select(.) | .afterglow // 0]'
click 50 64  # Edit
click 222 96 # Add scene box
saves "a scene box with no afterglow" "$afterglow == [0]"
await "the level to settle" titled '\(errors: 6\)'
click 110 418 # the middle of the afterglow's slider, which is 1 s
saves "the afterglow" "$afterglow[0] | . > 0.9 and . < 1.1"
xdotool key ctrl+z
saves "the afterglow to be undone" "$afterglow == [0]"
xdotool key ctrl+y
saves "the afterglow to be redone" "$afterglow[0] > 0.9"

agrees() {
    says '6 errors' validate "$scene" --check leaks --set bake.lines=128 && ! grep -q missing-portal "$work/said" &&
        says 'scene boxes: 1' info "$scene" && grep -Eq 'portal 1: bedroom and exterior' "$work/said"
}
agrees || fail "validate and info differ from what was saved: $(cat "$work/said")"
head -c 1000 "$build/assets/leaky-house/leaky-house.glb" >"$scene"
sleep 2
cp "$build/assets/leaky-house/leaky-house.glb" "$scene"
agrees || fail "the edits did not outlive a fresh export"
await "the viewer to agree after its reload" titled 'glb \(errors: 6\)'

click 800 600 # inspects the wall
for tab in "300 40" "135 40" "50 40" "300 64" "215 64"; do # Lists, View, Light, Settings and Motion
    shoot before 330x500+0+85
    # shellcheck disable=SC2086
    click $tab
    await "the panel at $tab" differs before 330x500+0+85
done

xdotool key 2
await "an unsaved edit" titled 'glb\* '
xdotool key ctrl+q sleep 2
kill -0 "$viewer" || fail "it closed with unsaved edits, and did not ask"
xdotool key Return
wait "$viewer" || fail "it did not end cleanly"
saved '.settings["render.normalPush"] == 1' || fail "the answer Save did not save"
jq -e --arg scene "$scene" '.recentFiles[0] == $scene' "$XDG_CONFIG_HOME/lighttight/viewer.json" >/dev/null ||
    fail "the file is not among the recent ones"
echo "passed"
