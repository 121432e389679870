title: For the ultra account, a changed field gives an error or "unavailable"
kinds: [usage-wrong-meter]
turns:
  - request: plan_usage
    endpoint: {account: ultra}
    expect: {level: should, data: {total: 8.3, auto: 3.25, api: 28.5}}
  - {request: plan_usage, endpoint: {account: ultra, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: ultra, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: ultra, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: ultra, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: ultra, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: ultra, retype: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: ultra, remove: planUsage}}
  - {request: plan_usage, endpoint: {account: ultra, rename: planUsage}}
  - {request: plan_usage, endpoint: {account: ultra, retype: planUsage}}
  - {request: plan_usage, endpoint: {account: ultra, remove: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, rename: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, retype: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, remove: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, rename: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, retype: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, remove: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, rename: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: ultra, retype: planUsage.totalPercentUsed}}
