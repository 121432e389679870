title: A server error, a page of HTML and a redirect are errors, and the token stays
turns:
  - {request: plan_usage, endpoint: {error: server}, expect: {ok: false}}
  - {request: plan_usage, endpoint: {error: html}, expect: {ok: false}}
  - {request: plan_usage, endpoint: {error: redirect}, expect: {ok: false}}
