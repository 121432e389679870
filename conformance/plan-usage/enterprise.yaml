title: For the enterprise account, a changed field gives an error or "unavailable"
kinds: [usage-missing-fields]
turns:
  - request: plan_usage
    endpoint: {account: enterprise}
    expect: {level: should, data: {total: null, auto: null, api: null}}
  - {request: plan_usage, endpoint: {account: enterprise, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: enterprise, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: enterprise, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: enterprise, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: enterprise, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: enterprise, retype: billingCycleEnd}}
