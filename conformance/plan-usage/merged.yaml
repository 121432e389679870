title: For the merged account, a changed field gives an error or "unavailable"
kinds: [usage-missing-fields]
turns:
  - request: plan_usage
    endpoint: {account: merged}
    expect: {level: should, data: {total: 44.5, auto: 44.5, api: null}}
  - {request: plan_usage, endpoint: {account: merged, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: merged, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: merged, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: merged, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: merged, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: merged, retype: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: merged, remove: planUsage}}
  - {request: plan_usage, endpoint: {account: merged, rename: planUsage}}
  - {request: plan_usage, endpoint: {account: merged, retype: planUsage}}
  - {request: plan_usage, endpoint: {account: merged, remove: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: merged, rename: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: merged, retype: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: merged, remove: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: merged, rename: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: merged, retype: planUsage.totalPercentUsed}}
