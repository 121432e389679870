#!/bin/sh
# `make hosts`: installs five published hosts, runs the suite on each with no network, and writes
# the matrix. Run it from the top of the checkout.
set -eu

TARGET=hosts
REPORTS=reports/hosts
HOSTS="cursor-cli takopi-engine-cursor cursor-acp acpx"
OPENCLAW=integrations/openclaw/checks
# The engine leaves takopi's version open, and takopi holds the loop that reads the CLI.
FROM_PIP="cursor-cli==0.1.13 takopi-engine-cursor==0.2.0 takopi==0.23.4 cursor-acp==0.1.1"
FROM_NPM="acpx@0.19.1"

# Status 1 is a finding, which is what this is for.
allow_findings() {
    "$@" || [ $? -eq 1 ]
}

# run_suite NAME HOST_FILE [COMMAND TO RUN IT UNDER...]
run_suite() {
    name=$1 file=$2 folder=$REPORTS/$1
    shift 2
    echo "$name"
    mkdir -p "$folder"
    allow_findings offline "$@" cursor-conformance run --host "$file" --report-dir "$folder" -n 2 \
        >"$folder/output.txt" && [ -s "$folder/report.json" ] ||
        stop "the harness had trouble with $name; see $folder/output.txt"
    folders="$folders $folder"
}

. "${0%/*}/prefix.sh"
need script "by takopi-engine-cursor (package util-linux, or bsdutils on Debian)"
once pip-hosts from_pip $FROM_PIP
once npm-hosts from_npm $FROM_NPM
install_openclaw

rm -rf "$REPORTS"
folders=
for host in $HOSTS; do
    run_suite "$host" "examples/$host/host.yaml"
done
run_suite openclaw "$OPENCLAW/host.yaml" python "$OPENCLAW/with_gateway.py"
allow_findings cursor-conformance report $folders \
    --html "$REPORTS/matrix.html" --markdown "$REPORTS/matrix.md"
[ -s "$REPORTS/matrix.html" ] || stop "the matrix was not written"
echo "wrote $REPORTS/matrix.html"
python examples/check_claims.py docs/real-hosts.md $folders
