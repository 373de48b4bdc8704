#!/bin/bash
# Edits every volume of a demo through the Edit panel, and checks that the picture changes. Its arguments are the build
# folder and the demo's name.
set -euo pipefail
build=$1
source "$(dirname "$0")/driver.sh"
trap cleanUp EXIT

cp "$build/assets/$2/$2.glb" "$work/demo.glb"
cp "$build/assets/$2/$2.lighttight.json" "$work/demo.lighttight.json" 2>/dev/null || true
"$build/lighttight" info --json "$work/demo.glb" >"$work/info.json" 2>/dev/null
# With no bounces, a bake of a closed portal's room is quick, and differs from the last only by that portal's light.
open() {
    start demo.glb --size 720x720 --set bake.lines=128 --set bake.bounces=0 --set render.antiAliasing=false \
        --set bake.colorLayers=false --set render.contactShadows=false --set render.shadowSize=256 \
        --set render.areaLooks=false "$@"
    key space
    click "tab Edit"
}
edited=0

# visit KIND NAME: the next volume of that name.
declare -A visits
visit() {
    local number=$((${visits["$1 $2"]-0} + 1))
    visits["$1 $2"]=$number
    enter "find a volume" "$1 $2"
    if ((number == 1)); then click "$1 $2"; else click "$1 $2 #$number"; fi
    click "Go there" && idle
    await "a still picture of $1 '$2'" settled before
}
undo() {
    titled 'glb\* ' || fail "the edit of $1 did not reach the document"
    key ctrl+z
    await "the edit of $1 to be undone" titled 'glb \(ready\)'
    edited=$((edited + 1))
}
changes() {
    patience=60 await "the picture to show the edit of $1" differs before 5%
    undo "$1"
}
namesOf() { mapfile -t names < <(jq -r ".$1[].name" "$work/info.json"); }

open --set bake.visAreas=false # or a sealed room would be black in any look
namesOf sceneBoxes
for name in "${names[@]}"; do
    visit "scene box" "$name"
    click Exposure 15
    changes "the scene box '$name'"
done

stop
open --view areas
namesOf areas
for name in "${names[@]}"; do
    visit area "$name"
    click Split && click "Split here"
    changes "the area '$name'"
done

# A portal between dark rooms, or in a solid wall, has no light to lose. So each must show as closed in the picture's
# overlay, and one must also darken its room.
click "tab View" && choose Shows ambient && click "tab Edit"
namesOf portals
darkened=false
for name in "${names[@]}"; do
    visit portal "$name"
    click "Open to light"
    await "the picture to show '$name' as closed" shows "label $name (closed)"
    $darkened || { idle && differs before 0 && darkened=true; } || true
    undo "the portal '$name'"
done
$darkened || fail "no closed portal changed the light"

((edited == $(jq '[.sceneBoxes, .areas, .portals | length] | add' "$work/info.json") && edited > 0)) ||
    fail "only $edited volumes were edited"
# The control: a selection alone leaves the picture as it is.
await "a still picture" settled before
click "portal $name"
! differs before 0 || fail "the picture changes with no edit, so the checks above show nothing"
echo "passed: $edited volumes"
