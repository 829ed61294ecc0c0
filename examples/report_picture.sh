#!/bin/sh
# examples/report_picture.sh [EVOWATT]: makes docs/report.png, the top of the example table's report,
# and docs/tutorial.png, its figures of the data.
# Needs the Debian packages chromium, fonts-liberation and python3-pil.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${1:-$root/build/evowatt}" select "$root/examples/golub.csv.gz" --target leukaemia \
    --max-features 5 --out "$scratch" >/dev/null

# picture PAGE HEIGHT NAME
picture() {
    chromium --headless --no-sandbox --disable-background-networking --hide-scrollbars \
        --user-data-dir="$scratch/profile" --force-device-scale-factor=1.5 --window-size=840,2000 \
        --screenshot="$scratch/page.png" "file://$scratch/$1"
    "${PYTHON:-/usr/bin/python3}" -c 'import sys; from PIL import Image
top = Image.open(sys.argv[1]).crop((0, 0, 1260, int(sys.argv[2]) * 3 // 2))
top.convert("RGB").quantize(256).save(sys.argv[3], optimize=True)' \
        "$scratch/page.png" "$2" "$root/docs/$3"
}

picture report.html 865 report.png
sed '/^<header>/,/<h2>The data/{/^<main>/!d}; /<h2>Class by class/{s/<h2>.*//;q}' \
    "$scratch/report.html" >"$scratch/data.html"
picture data.html 560 tutorial.png
