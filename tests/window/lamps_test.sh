#!/bin/bash
# Lights a level for the night, walks through it, saves it, and reopens it. Its argument is the build folder.
set -euo pipefail
build=$1
source "$(dirname "$0")/driver.sh"
trap cleanUp EXIT
export XDG_CACHE_HOME=$work/cache
unset LIGHTTIGHT_CACHE

threeRooms night '{"nodes": {"gap_wall_x_1_0": {"LT_portal": {"name": "hatch", "door": true, "open": false}}}}'
start night.gltf --size 800x720 --eye=7.5,1.7,2 --target=5.5,0,2
click "Time of day" 95
await "a still picture" settled unlit
(($(brightness unlit) == 0)) || fail "the room behind the shut door has light with no lamp"

click "tab Lamps" && click "Add lamp" && idle
await "the lamp to shine" brighter unlit
await "a still picture" settled lit
drag "lamp arrow y" 0 -60 && idle
await "the lamp to move" differs lit 3%
click Colour && click "colour picker" 60 10 && click "lamp lamp 1"
click Radius 70
click Group && enter "a new group" torches && idle
saves "the lamp" '.lamps["lamp 1"] | .position[1] > 0.9 and .radius > 0 and .group == "torches" and .color != [1, 0.8, 0.6]'
click "switch torches"
await "the group to go out" eval '! differs unlit 0'
key ctrl+z
await "the group to come back" brighter unlit

click "Add spot" && idle
drag "lamp aim" 60 0
saves "the spot's aim" '.lamps["spot 1"].direction[1] > -0.99'
click "lamp icon lamp 1" && key Delete
saves "the lamp to go" '.lamps | keys == ["spot 1"]'
key ctrl+z && idle
tab Outliner && click "lamp spot 1"
await "the outliner to select the spot" shows "lamp aim"

# Through the door, which opens, to the far wall of the next room.
key Escape && click "tab Light" && key r
# strideTo TEST: runs on a little, and tests the eye that a save leaves in the preferences.
strideTo() {
    xdotool keydown shift keydown w sleep 0.5 && seen && xdotool keyup w keyup shift && seen && key ctrl+s
    jq -e ".views[] | $1" "$XDG_CONFIG_HOME/lighttight/viewer.json" >/dev/null
}
atWall='.[0] > 0.3 and .[0] < 0.4 and .[1] > 1.59 and .[1] < 1.61'
await "the walk to end at the wall, at eye height" strideTo "$atWall"
strideTo "$atWall" || fail "the wall did not stop the walk"
key r && click "tab Lamps" && click "lamp spot 1" && key f && idle
click "tab Light" && scrollTo "Release the doors" && click "Release the doors" # which is offered once one has moved
saves "the night" '.settings["render.sunElevation"] < 0 and (.lamps | length) == 2'
key ctrl+s && idle
await "a still picture" settled saved
(($(brightness saved) > 10)) || fail "the picture to compare is black"
stop

start night.gltf --size 800x720
await "a still picture" settled reopened
# The camera comes back to within rounding, which may flip a pixel on an edge. The control is the picture from before.
apart() { compare -metric AE -fuzz 2% "$work/$1.png" "$work/$2.png" null: 2>&1 || true; }
(($(apart saved reopened) < 100)) || fail "it did not reopen as it was saved: $(apart saved reopened) pixels differ"
(($(apart lit reopened) > 10000)) || fail "any two pictures pass for the same"
echo "passed"
