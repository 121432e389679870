"""A small, sound host: `python plain_host TRANSPORT [DEFECT...]`. Each defect breaks one thing."""

import json
import sys

import acp_client
import gauge
import printing

host = acp_client.Host() if sys.argv[1] == "acp" else printing.Host()
for request in map(json.loads, sys.stdin):
    if request["type"] == "plan_usage":
        gauge.report()
    else:
        host.turn(request)
host.close()
