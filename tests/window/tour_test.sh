#!/bin/bash
# The first minute: the invitation, the few first panels, the captions and their wipe. Its argument is the build folder.
set -euo pipefail
build=$1
source "$(dirname "$0")/driver.sh"
trap cleanUp EXIT

start --size 720x480 --set render.antiAliasing=false --set render.shadowSize=256
await "a caption of the shrine's tour" shows caption
shows "tab Lamps" && ! shows "tab Settings" || fail "the first panels are not the few"
click More
await "the other panels" shows "tab Settings"
click "Open..."
await "the invitation to ask for a file" shows Cancel
stop

# A camera in the far room, which only plain cells light, with one caption that wipes.
threeRooms toured '{"nodes": {"gap_wall_x_2_0": {"LT_portal": {"open": false}}}, "settings": {"render.exposure": 3}}'
jq '.cameras = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
    | .scenes[0].nodes += [.nodes | length]
    | .nodes += [{"name": "tour", "camera": 0, "translation": [10, 1.4, 3.5],
                  "extras": {"captions": [{"from": 0, "to": 1e6, "text": "%s stays text", "wipe": true}]}}]' \
    "$work/toured.gltf" >"$work/new.gltf"
mv "$work/new.gltf" "$work/toured.gltf"
start toured.gltf --size 720x480
await "the wipe's caption" shows caption
! shows "Open..." || fail "a level of the user's own has the invitation"
# The screen, as the wipe is no part of the picture that F12 saves.
onScreen() { shows picture && import -window root -crop "40x40+$((box[0] + 100))+$((box[1] + 150))" "$work/$1.png"; }
await "plain cells to leak" eval 'onScreen leaky && (($(brightness leaky) > 100))'
hold w
await "the tour to give way" eval '! shows caption'
await "the level's own bake to be dark" eval 'onScreen tight && (($(brightness tight) == 0))'
echo "passed"
