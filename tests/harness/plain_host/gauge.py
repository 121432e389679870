import json
import os
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from common import DEFECTS, send

PATH = "/aiserver.v1.DashboardService/GetCurrentPeriodUsage"


def post(url):
    token = json.loads((Path.home() / ".cursor/auth.json").read_text())["accessToken"]
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", urlsplit(url).path, "{}", {"Authorization": f"Bearer {token}"})
    response = connection.getresponse()
    if response.status == 307 and "follows-redirects" in DEFECTS:
        return post(response.getheader("Location"))
    if response.status != 200:
        raise ValueError("log in again" if response.status == 401 else f"HTTP {response.status}")
    return json.load(response)


def report():
    try:
        plan = post(os.environ["CURSOR_API_ENDPOINT"] + PATH).get("planUsage", {})
        missing = 0 if "defaults-to-zero" in DEFECTS else None
        data = {name: plan.get(f"{name}PercentUsed", missing) for name in ("total", "auto", "api")}
        if any(isinstance(value, dict) for value in data.values()):
            raise ValueError("a percentage is not a number")
        if "divides-spend" in DEFECTS and plan:
            data["total"] = plan["totalSpend"] / plan["limit"] * 100
        send(type="done", ok=True, data=data)
    except (ValueError, AttributeError) as error:
        send(type="done", ok=False, error=str(error))
