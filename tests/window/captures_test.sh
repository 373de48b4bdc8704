#!/bin/bash
# Two captures side by side: scrubbing, stepping and going to a finding. Its argument is the build folder.
set -euo pipefail
build=$1
source "$(dirname "$0")/driver.sh"
trap cleanUp EXIT

# A test card whose exposure falls by a stop, in 24 frames from the first second on.
for fps in 30 60; do
    ffmpeg -v error -f lavfi -i "testsrc2=s=320x180:r=$fps:d=2.5" -pix_fmt yuv420p \
        -vf "format=gray,gblur=2,geq='(40+lum(X,Y)/2)*pow(0.73,clip((N-$fps)/24,0,1))'" "$work/$fps.mp4"
done
"$build/lighttight" view --capture "$work/30.mp4" --capture "$work/60.mp4" --size 1280x720 &
viewer=$!
await "the moment at which they differ most" titled 'at 1\.[345]. s \(errors: 1\)'
xdotool windowmove "$(cat "$work/id")" 0 0 windowfocus "$(cat "$work/id")"
click timeline 10
await "the scrubber to go back" titled 'at 0\.2[37] s \(errors'
key Right && key Right && key Right
await "three frames on" titled 'at 0\.3[37] s \(errors'
click transition-rate
await "the finding's moment" titled 'at 1\.[345]. s \(errors'
key space
await "it to play on" titled 'at [02]\.'
stop
