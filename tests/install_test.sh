#!/bin/bash
# Installs the build in a scratch folder and uses it as a stranger would. Its argument is the build folder.
set -euo pipefail
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

cmake --install "$build" --prefix "$work/first" >/dev/null
mv first prefix # it must work wherever it is put
program=$work/prefix/bin/lighttight
"$program" --version | grep -Eq '^lighttight [0-9]+\.[0-9]+\.[0-9]+$' || fail "--version"
"$program" bench --parts bake --set bake.lines=128 --set bake.bounces=0 --quiet | grep -q townhouse || fail "the demo is not found"
ldd "$(find prefix -name liblighttight.so)" | grep -Ei 'embree|libE?GL|OpenGL' && fail "the library needs too much"
nm -D --defined-only "$(find prefix -name liblighttight.so)" | grep -v ' T lighttight' && fail "the library exports more than its functions"

cmake -S prefix/share/doc/lighttight/example -B example -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build example >/dev/null
"$program" bake prefix/share/lighttight/assets/townhouse/townhouse.glb -o house.lsao --quiet --set bake.lines=128

awk 'BEGIN { for (i = 0; i < 3000; ++i) print rand() * 16 - 3, rand() * 11 - 3, rand() * 14 - 3, rand() - 0.5, rand() - 0.5, rand() - 0.5 }' >points.txt
jq -Rn '[inputs | split(" ") | map(tonumber) | {position: .[:3], normal: .[3:]}]' points.txt >points.json
"$program" probe --bake house.lsao --points points.json --set render.skyIntensity=0 --set render.sunIntensity=0.917431 | # so that its red is 1
    jq -r '.[] | "\(.ambient) \(.light[0]) \(.area)"' >probe.txt
example/read_bake house.lsao <points.txt >example.txt
(($(cut -d ' ' -f 3- probe.txt | sort -u | wc -l) >= 4)) || fail "the points miss the rooms"
(($(cut -d ' ' -f 2 probe.txt | sort -u | wc -l) >= 1000)) || fail "the points miss the colour layers"
diff <(cut -d ' ' -f 3- probe.txt) <(cut -d ' ' -f 5- example.txt) || fail "the areas differ"
paste <(cut -d ' ' -f 1,2 probe.txt) <(cut -d ' ' -f 1-4 example.txt) |
    awk 'function off(a, b) { return (a - b) ^ 2 > (0.001 * a + 1e-7) ^ 2 }
         off($1, $3) || off($1, $4) || off($2, $5) || off($2, $6) { print; bad = 1 } END { exit bad }' ||
    fail "the library or the shader differs from probe"

for engine in godot three; do
    "$program" export prefix/share/lighttight/assets/townhouse/townhouse.glb --bake house.lsao --engine $engine -o $engine --quiet
done
diff -r godot/addons prefix/share/lighttight/godot/addons || fail "the installed Godot add-on is not the exported one"
diff -r three/lighttight prefix/share/lighttight/three/lighttight || fail "the installed three.js module is not the exported one"
echo "passed"
