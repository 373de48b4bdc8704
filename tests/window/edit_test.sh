#!/bin/bash
# Opens a stored bake, swings a door, and edits a volume of each kind through the Edit panel. Its argument is the build
# folder. tests/editor/demo_edit_tests.cpp makes the same edits to every volume of the demos, with no window.
set -euo pipefail
build=$1
source "$(dirname "$0")/driver.sh"
trap cleanUp EXIT

threeRooms rooms '{"nodes": {"gap_wall_x_1_0": {"LT_portal": {"name": "hatch", "door": true, "open": false}}},
    "volumes": [{"name": "house", "translation": [6, 1.4, 2], "LT_scene_box": {"box": [12, 3, 4], "exposure": 6, "transition": 0}}]}'
"$build/lighttight" bake "$work/rooms.gltf" -o "$work/stored.lsao" --quiet
start rooms.gltf --bake stored.lsao --size 720x720 --eye=7.5,1.4,2 --target=4,1.2,2

await "the picture to settle" settled shut
click "tab Look" && key o # in the Light panel, the door's button takes its label's place
await "the door to show as closed" shows "label hatch (closed)"
key o && click "tab Light"
click "label Open hatch"
await "the day to come in" eval 'shoot now && ((2 * $(brightness now) > 3 * $(brightness shut)))'
await "the door to be open" shows "label Shut hatch"
click "tab Look" && key o
await "the open door to show as open" shows "label hatch"
key o && click "tab Light"
scrollTo "Release the doors" && click "Release the doors"
await "the door to be shut again" eval '! differs shut'

# visit KIND NAME
visit() {
    enter "find a volume" "$1 $2"
    click "$1 $2"
    click "Go there" && idle
    await "a still picture of $1 '$2'" settled before
}
# changes WHAT [FUZZ]: the picture shows the edit, which is then undone.
changes() {
    await "the picture to show the edit of $1" differs before "${2-5%}"
    titled 'gltf\* ' || fail "the edit of $1 did not reach the document"
    key ctrl+z
    await "the edit of $1 to be undone" titled 'gltf \(ready\)'
}

tab Edit
visit "scene box" house
click Exposure 15
changes "the scene box"

visit portal gap_wall_x_0_0
click "Open to light"
await "the picture to show the window as closed" shows "label gap_wall_x_0_0 (closed)"
changes "the portal"

tab View && choose Shows areas && tab Edit
visit area room_1_0
click Split && click "Split here"
changes "the area"

# The control: a selection alone leaves the picture as it is.
await "a still picture" settled before
click "area room_1_0"
! differs before 0 || fail "the picture changes with no edit, so the checks above show nothing"
echo "passed"
