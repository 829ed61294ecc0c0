#!/bin/sh
# examples/report_picture.sh [EVOWATT]: makes docs/report.png, the top of the example table's report.
# Needs the Debian packages chromium, fonts-liberation and python3-pil.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${1:-$root/build/evowatt}" select "$root/examples/golub.csv.gz" --target leukaemia --out "$scratch" >/dev/null
chromium --headless --no-sandbox --disable-background-networking --hide-scrollbars \
    --user-data-dir="$scratch/profile" --force-device-scale-factor=1.5 --window-size=840,830 \
    --screenshot="$scratch/page.png" "file://$scratch/report.html"
/usr/bin/python3 -c 'import sys; from PIL import Image
Image.open(sys.argv[1]).convert("RGB").quantize(256).save(sys.argv[2], optimize=True)' \
    "$scratch/page.png" "$root/docs/report.png"
