#!/bin/bash
# Getting about, and taking a leaky house towards a clean report. Its argument is the build folder.
set -euo pipefail
build=$1
source "$(dirname "$0")/driver.sh"
trap cleanUp EXIT
quickly=(--size 1280x720 --set bake.lines=128 --set render.antiAliasing=false)
says() {
    "$build/lighttight" "${@:2}" --quiet 2>/dev/null >"$work/said" || true
    grep -Eq "$1" "$work/said"
}
widthOf() { shows "$1" && echo "${box[2]}"; }

start "$build/assets/townhouse/townhouse.glb" --camera cellar "${quickly[@]}"
await "a still picture" settled dark
(($(brightness dark) > 20)) || fail "the cellar is black"
key 1
await "plain cells to leak into the cellar" brighter dark
key 4
await "the first bake to come back" eval '! differs dark'
xdotool keydown w sleep 1 keyup w
await "W to move the camera" differs dark
await "a still picture" settled moved
xdotool mousedown 3 sleep 1 mousemove_relative 60 0 sleep 0.5 mousemove_relative 60 0 sleep 1 mouseup 3
await "the right button to turn the camera" differs moved

# A window of over 2,000 pixels takes a larger font, while ImGui has buffers in use.
xdotool windowsize "$(cat "$work/id")" 1280 2100
await "the panel to grow with the font" eval '(($(widthOf "tab Light") > 96))'
xdotool click 4 click 5 && seen
xdotool windowsize "$(cat "$work/id")" 1280 720
await "the panel to shrink again" eval '(($(widthOf "tab Light") < 96))'
stop

scene=$work/house.glb
side=$work/house.lighttight.json
cp "$build/assets/leaky-house/leaky-house.glb" "$scene"
start "$scene" "${quickly[@]}" --set bake.splitAtWalls=false # so that the pantry leaks too
key l
await "the leak check" titled '\(errors: 7\)'
click "finding missing-portal in bedroom" && idle
await "a still picture" settled lit
click "Work light"
await "a still picture" settled unlit
region=20%x100%+0+0 # a wall, away from the window's glow
(($(brightness lit) > 2 * $(brightness unlit))) || fail "going to a finding in a dark room turned on no work light"
click "Add this portal"
await "the finding to go" titled '\* \(errors: 6\)'
await "the room to brighten" brighter unlit
unset region

click More && clickRight "tab Plan"
click "crack 1"
await "the filter to leave one finding" eval '! shows "finding thin-wall in pantry"'
click "$(jq -r '.widgets | keys[] | select(startswith("mark "))' "$LIGHTTIGHT_WIDGETS")"
enter "why it may stay" "an arrow slit"
click Accept
await "the accepted crack to fail no run" titled '\(errors: 5\)'
click "crack 1"
key n && idle
click "By a rule..."
! shows "Add the rule" || fail "the last reason has stayed in its field"
enter Reason "a draught"
click "Add the rule"
await "the rule to accept the next finding" titled '\(errors: 4\)'
saves "what was accepted" '[.accepted[], .acceptRules[].reason] == ["an arrow slit", "a draught"]'
key Escape
wide=$(widthOf picture)
drag "second edge" -80 0
(($(widthOf picture) < wide - 60)) || fail "the second panel does not resize"
click "Close this panel"

tab Edit
click "area bedroom"
enter "its name" "guest room" && idle
click "Go there" && idle
click "tab Look"
click "Give this room a scene box" && idle
afterglow='[.volumes[].LT_scene_box | select(.) | .afterglow]'
saves "a scene box with no afterglow" "$afterglow == [0]"
click Afterglow # the middle of its slider is 1 s
saves "the afterglow" "$afterglow[0] | . > 0.9 and . < 1.1"
key ctrl+z
saves "the afterglow to be undone" "$afterglow == [0]"
key ctrl+y
saves "the afterglow to be redone" "$afterglow[0] > 0.9"
click Copy && click Plain
saves "the preset" "$afterglow == [0]"
click Paste
saves "the pasted look" "$afterglow[0] > 0.9"
click Tint && click "colour picker" 60 10 && click Copy
saves "the picked tint" '[.volumes[].LT_scene_box | select(.) | .tint][0] != [1, 1, 1]'
tab Cameras && click "Add bookmark"
saves "the bookmark" '.bookmarks | keys == ["guest room"]'

tab Outliner
await "a still picture" settled whole
click picture 30 30 && click Hide
await "the clicked node to go" differs whole
click "Show all"
await "it to come back" eval '! differs whole'

agrees() {
    says '4 errors.*2 accepted' validate "$scene" --check leaks --set bake.lines=128 --set bake.splitAtWalls=false &&
        ! grep -q missing-portal "$work/said" &&
        says 'scene boxes: 1' info "$scene" && grep -Eq 'portal 1: (guest room and exterior|exterior and guest room)' "$work/said"
}
agrees || fail "validate and info differ from what was saved: $(cat "$work/said")"
head -c 1000 "$build/assets/leaky-house/leaky-house.glb" >"$scene"
sleep 2
cp "$build/assets/leaky-house/leaky-house.glb" "$scene"
agrees || fail "the edits did not outlive a fresh export"
await "the viewer to agree after its reload" titled 'glb \(errors: 4\)'

tab Inspect && click picture
tab Lists && point "Along the normal"
tab View && choose Shows wireframe
await "the wireframe" differs whole
choose Shows final
tab Settings && point cellSize
tab Motion && choose Simulate fixed && choose "Compare with" fixed
await "two different rates" eval 'shows "Simulate 15 fps" && shows "Compare with 60 fps"'
choose "Compare with" nothing

key 2
await "an unsaved edit" titled 'glb\* '
key ctrl+q
await "the question about unsaved edits" shows Discard
xdotool key Return
wait "$viewer" || fail "it did not end cleanly"
saved '.settings["render.normalPush"] == 1' || fail "the answer Save did not save"
jq -e --arg scene "$scene" '.recentFiles[0] == $scene' "$XDG_CONFIG_HOME/lighttight/viewer.json" >/dev/null ||
    fail "the file is not among the recent ones"
echo "passed"
