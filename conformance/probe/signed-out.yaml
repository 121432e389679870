title: Being signed out is noticed, although `status` exits 0
kinds: [auth-probe-wrong]
fix: read what `status` says
cli: {account: logged-out}
turns:
  - {request: status, expect: {ok: null, data: {installed: true, logged_in: false}}}
