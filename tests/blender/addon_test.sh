#!/bin/bash
# Installs the add-on in a Blender with a home of its own, and uses it in a real window. The argument is the build
# folder. The variable BLENDER may name another Blender.
set -euo pipefail
build=$(cd "$1" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
blender=$(command -v "${BLENDER:-blender}") || { echo "FAILED: there is no Blender" >&2 && exit 1; }

# Debian's Blender takes the library of the first Python on the PATH, so only the system's is left there.
run() {
    env HOME="$work" XDG_CONFIG_HOME="$work/config" TMPDIR="$work" PATH="$build:/usr/bin:/bin" \
        timeout 300 "$blender" --factory-startup -noaudio --python-exit-code 1 "$@" 2>&1 |
        tee -a "$work/log" | grep -Ev '^[0-9:.]{8,} .*\| (INFO|Saved)|^INFO|No quadratic light|^Fra:|^Saved|^ Time|Draco mesh|^$'
}
run --background --python "$here/export_tests.py"
run --python "$here/driver.py" -- "$build" "$work"

# Blender only prints what goes wrong in a panel or an overlay.
if grep -Eq '^Traceback|^rna_|^RNA_' "$work/log"; then
    echo "FAILED: Blender printed an error" >&2
    exit 1
fi
grep -qx 'all passed' "$work/log"
