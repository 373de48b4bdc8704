#!/bin/bash
# Works through index.html in Chromium, with real clicks and keys by WebDriver. Its argument is the build folder.
set -euo pipefail
build=$1
work=$(mktemp -d)
session=
trap '[[ -z $session ]] || call DELETE "" >/dev/null; kill $(jobs -p) 2>/dev/null; rm -rf "$work"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}
# call METHOD PATH [JSON]
call() {
    curl -sS --noproxy '*' --fail-with-body -X "$1" "http://127.0.0.1:$port/session$session$2" ${3:+-d "$3"} >"$work/answer" ||
        fail "$2 $3: $(cat "$work/answer")"
    jq .value "$work/answer"
}
evaluate() { call POST /execute/sync "$(jq -n --arg code "return $1" '{script: $code, args: []}')" | jq -r .; }
element() { call POST /element "$(jq -n --arg css "$1" '{using: "css selector", value: $css}')" | jq -r '.[]'; }
click() { call POST "/element/$(element "$1")/click" '{}' >/dev/null; }
write() { call POST "/element/$(element "$1")/value" "$(jq -n --arg text "$2" '{text: $text}')" >/dev/null; }
# expect SELECTOR EXPRESSION WANTED: the expression of each visible element e, between commas.
expect() {
    local got
    got=$(evaluate "[...document.querySelectorAll('$1')].filter(e => e.checkVisibility()).map(e => $2).join(',')")
    [[ $got == "$3" ]] || fail "$1 gives '$got' and not '$3'"
}
validate() { "$build/lighttight" validate "$scene" --check leaks --quiet --set bake.lines=128 --set bake.splitAtWalls=false "$@"; }

# The names would break out of the page and of the shell, if either took them for code.
scene="$work/it's a house.glb"
hostile="</script><img src=x onerror=\"document.title='run'\">'; touch $work/run; '"
cp "$build/assets/leaky-house/leaky-house.glb" "$scene"
jq -n --arg name "$hostile" '{nodes: {store: {LT_vis_area: {name: $name}}}}' >"${scene%.glb}.lighttight.json"
validate --report "$work/report" --set validate.pictures=2 >/dev/null && fail "the leaky house passed"
mv "$work/report/index.html" "$work/alone.html"

chromedriver --port=0 >"$work/driver.log" &
until port=$(grep -oP 'started successfully on port \K[0-9]+' "$work/driver.log"); do
    kill -0 $! || fail "chromedriver did not start"
    sleep 0.1
done
session=/$(call POST "" '{"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args":
    ["--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1400,900"]}}}}' | jq -r .sessionId)
call POST /url "$(jq -n --arg url "file://$work/alone.html" '{url: $url}')" >/dev/null

[[ $(evaluate document.title) == "Lighttight report" ]] || fail "a name from the scene ran as code"
[[ $(evaluate "performance.getEntriesByType('resource').length") == 0 ]] || fail "the page loads other files"
expect .position e.textContent "7 of 7 shown"
expect img "e.naturalWidth" 300,300,300,300,300,300
expect ".fault .gap" "e.closest('article').dataset.kind" missing-portal
[[ $(evaluate "document.querySelectorAll('.room').length") == 7 ]] || fail "the plan lacks some of the seven rooms"

click "[name=next]"
expect .finding.current e.dataset.kind wrong-area
write body n
expect .finding.current e.dataset.kind missing-portal
write body pp
expect .position e.textContent "7 of 7"

click ".mark[data-id^=thin-wall]"
expect .finding.current e.dataset.area pantry
click ".room[data-area=bedroom]"
expect .finding e.dataset.kind missing-portal
expect .mark "e.dataset.id.slice(0, 7)" missing
click ".room[data-area=bedroom]"

write "[name=search]" "FRONT WALL"
click "[name=group] [value=area]"
expect .group "e.nextElementSibling.dataset.kind" wrong-area,missing-portal,flipped-face,bad-portal,crack,bad-volume
write "[name=reason]" "it's meant"
click "[name=tick]"
PATH=$build:$PATH bash -c "$(evaluate "document.querySelector('.by-id code').textContent")" >/dev/null
[[ $(validate) == *"1 error, 0 warnings, 6 accepted"* ]] || fail "the page's command did not accept the six ticked findings"

call POST /refresh '{}' >/dev/null
write "[name=reason]" "a slit"
click ".kinds [data-kind=crack]"
expect .finding e.dataset.area "$hostile"
click "[name=area] option:nth-last-child(2)"
PATH=$build:$PATH bash -c "$(evaluate "document.querySelector('.by-rule code').textContent")" >/dev/null
jq -e --arg name "$hostile" '.acceptRules == [{kind: "crack", area: $name, reason: "a slit"}]' \
    "${scene%.glb}.lighttight.json" >/dev/null || fail "the page's rule is not the filter's"
[[ ! -e $work/run ]] || fail "a name from the scene ran in the shell"
echo "passed"
