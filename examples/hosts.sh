#!/bin/sh
# `make hosts`: installs four published hosts, runs the suite on each with no network, and writes
# the matrix. Run it from the top of the checkout.
set -eu

PREFIX=$PWD/.hosts
REPORTS=reports/hosts
HOSTS="cursor-cli takopi-engine-cursor cursor-acp acpx"
PROGRAMS="python=3.14 nodejs=24 pip"
# The engine leaves takopi's version open, and takopi holds the loop that reads the CLI.
FROM_PIP="cursor-cli==0.1.13 takopi-engine-cursor==0.2.0 takopi==0.23.4 cursor-acp==0.1.1"
FROM_NPM="acpx@0.19.1"
# An ordinary user's PATH may lack the folders that hold `ip`.
PATH=$PREFIX/bin:$PATH:/usr/sbin:/sbin

stop() {
    echo "make hosts: $1" >&2
    exit 2
}

need() {
    command -v "$1" >/dev/null || stop "$1 is not on PATH; it is needed $2"
}

offline() {
    unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# Status 1 is a finding, which is what this is for.
allow_findings() {
    "$@" || [ $? -eq 1 ]
}

need unshare "to cut the hosts off from the network (Linux only; package util-linux)"
need ip "to bring up loopback (package iproute2)"
need script "by takopi-engine-cursor (package util-linux, or bsdutils on Debian)"
offline true || stop "cannot make a network namespace; this system must allow user namespaces"

wanted="$PROGRAMS $FROM_PIP $FROM_NPM $(cksum <pyproject.toml)"
if [ "$(cat "$PREFIX/.ready" 2>/dev/null)" != "$wanted" ]; then
    need micromamba "to install Python 3.14 and Node 24 from conda-forge"
    rm -rf "$PREFIX"
    micromamba create --quiet --yes --prefix "$PREFIX" --override-channels -c conda-forge $PROGRAMS
    # The harness goes in too, so that {python} in a host file is an interpreter with the host.
    "$PREFIX/bin/python" -m pip install --quiet --editable . $FROM_PIP
    "$PREFIX/bin/npm" install --global --prefix "$PREFIX" --ignore-scripts $FROM_NPM
    echo "$wanted" >"$PREFIX/.ready"
fi

rm -rf "$REPORTS"
folders=
for host in $HOSTS; do
    echo "$host"
    mkdir -p "$REPORTS/$host"
    allow_findings offline cursor-conformance run --host "examples/$host/host.yaml" \
        --report-dir "$REPORTS/$host" -n 2 >"$REPORTS/$host/output.txt" ||
        stop "the harness had trouble with $host; see $REPORTS/$host/output.txt"
    folders="$folders $REPORTS/$host"
done
allow_findings cursor-conformance report $folders \
    --html "$REPORTS/matrix.html" --markdown "$REPORTS/matrix.md"
[ -s "$REPORTS/matrix.html" ] || stop "the matrix was not written"
echo "wrote $REPORTS/matrix.html"
python examples/check_claims.py docs/real-hosts.md $folders
