title: Installed and logged in are both reported
turns:
  - {request: status, expect: {data: {installed: true, logged_in: true}}}
