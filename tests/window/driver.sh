# Drives the real window with real key and mouse events, and finds its widgets by name. A test sets `build` and sources
# this, under xvfb-run.
# shellcheck shell=bash
work=${work-$(mktemp -d)}
viewer=${viewer-}
export XDG_CONFIG_HOME=$work/config LIGHTTIGHT_WIDGETS=$work/widgets.json

cleanUp() {
    kill "$viewer" 2>/dev/null && wait "$viewer" || true
    rm -rf "$work"
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# await WHAT COMMAND...: waits until the command succeeds. The limit only ends a run that has hung.
await() {
    local start=$SECONDS
    until "${@:2}"; do
        kill -0 "$viewer" || fail "the viewer ended while waiting for $1"
        ((SECONDS - start < ${patience-180})) || fail "waiting for $1"
        sleep 0.02
    done
}

titled() { xdotool search --name "$1" >"$work/id"; }
# It sets `frame` from the map's second line. Starting jq would take longer than a frame does.
readFrame() { { read -r && read -r _ frame; } <"$LIGHTTIGHT_WIDGETS" && frame=${frame%,}; }
reached() { readFrame && ((frame >= $1)); }
# ImGui reads the mouse once a frame, so each event waits for a whole frame that began after it.
seen() { readFrame && await "a frame" reached $((frame + 2)); }
# It sets `box` to the widget's x, y, width and height.
shows() {
    mapfile -t box < <(grep -sF -m1 -A4 "\"$1\": {" "$LIGHTTIGHT_WIDGETS" | tail -n +2 | tr -cd '0-9\n-')
    ((${#box[@]} == 4))
}
idle() { seen && await "the viewer to finish its work" titled '\((ready|errors: [0-9]+)\)'; }

# point NAME [X [Y]]: at that percentage of the widget's width and height. The last click may still be moving it.
point() {
    local aimed=
    while await "the widget '$1'" shows "$1" && [[ ${box[*]} != "$aimed" ]]; do
        aimed=${box[*]}
        xdotool mousemove $((box[0] + box[2] * ${2-50} / 100)) $((box[1] + box[3] * ${3-50} / 100))
        seen
    done
}
press() { xdotool mousedown "$1" && seen && xdotool mouseup "$1" && seen; }
click() { point "$@" && press 1; }
clickRight() { point "$@" && press 3; }
clickToo() { xdotool keydown ctrl && click "$@" && xdotool keyup ctrl && seen; }
tab() { shows "tab $1" || click More && click "tab $1"; }
# scrollTo NAME: down the left panel, with the pointer on its edge of labels.
scrolled() { shows "$1" || { xdotool mousemove 300 400 click 5 && seen && false; }; }
scrollTo() { await "the panel to scroll to '$1'" scrolled "$1"; }
choose() { click "$1" && click "choice $2"; }
# drag NAME X Y: by that many pixels.
drag() {
    point "$1" && xdotool mousedown 1 && seen
    xdotool mousemove_relative -- "$2" "$3" && seen && xdotool mouseup 1 && seen
}
key() { xdotool key "$1" && seen; }
hold() { xdotool keydown "$1" && seen && xdotool keyup "$1" && seen; }
selectAll() { xdotool keydown ctrl && seen && hold a && xdotool keyup ctrl && seen; }
enter() { click "$1" && selectAll && xdotool type -- "$2" && seen && hold Return; }

# The picture alone, with no panels and no overlays, as F12 saves it.
shoot() {
    xdotool key F12
    await "the picture" test -f "$work/lighttight-1.png"
    mv "$work/lighttight-1.png" "$work/$1.png"
}
isSame() { compare -metric AE -fuzz "${3-0}" "$work/$1.png" "$work/$2.png" null: 2>/dev/null; }
settled() { shoot "$1" && sleep 0.3 && seen && shoot again && isSame "$1" again; }
differs() { shoot now && ! isSame "$1" now "${2-10%}"; }
# Of the part of the picture that `region` names, or else of all of it.
brightness() { convert "$work/$1.png" +repage -crop "${region-100%x100%+0+0}" -format '%[fx:int(1000 * mean)]' info:; }
brighter() { shoot now && (($(brightness now) > 2 * $(brightness "$1"))); }

saved() { jq -e "$1" "$side" >/dev/null 2>&1; }
saves() { key ctrl+s && await "$1" saved "$2" && await "the title to lose its star" titled 'gl[bt]f? \('; }

# threeRooms NAME SIDE_FILE: a small scene, on which a frame is quick. Its rooms are 4 m each, in a row along x, with a
# window at x = 0 and doorways at x = 4 and x = 8.
threeRooms() {
    cp "$(dirname "${BASH_SOURCE[0]}")/../fixtures/cases/three-rooms.gltf" "$work/$1.gltf"
    side=$work/$1.lighttight.json
    jq '.settings = {"bake.generator": "trace", "bake.cellSize": 1, "bake.lines": 128, "bake.bounces": 2,
        "render.antiAliasing": false, "render.contactShadows": false, "render.shadowSize": 256,
        "render.areaLooks": false} + .settings' <<<"$2" >"$side"
}

# start SCENE [FLAGS]
start() {
    rm -f "$LIGHTTIGHT_WIDGETS"
    (cd "$work" && exec "$build/lighttight" view "$@") &
    viewer=$!
    await "the bake on opening" titled '\(ready\)'
    xdotool windowmove "$(cat "$work/id")" 0 0 windowfocus "$(cat "$work/id")"
    point picture
}

stop() {
    kill "$viewer"
    wait "$viewer" || true
}
