title: For the pro account, a changed field gives an error or "unavailable"
kinds: [usage-wrong-meter]
turns:
  - request: plan_usage
    endpoint: {account: pro}
    expect: {level: should, data: {total: 2.25, auto: 2.5, api: 0}}
  - {request: plan_usage, endpoint: {account: pro, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: pro, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: pro, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: pro, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: pro, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: pro, retype: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: pro, remove: planUsage}}
  - {request: plan_usage, endpoint: {account: pro, rename: planUsage}}
  - {request: plan_usage, endpoint: {account: pro, retype: planUsage}}
  - {request: plan_usage, endpoint: {account: pro, remove: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, rename: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, retype: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, remove: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, rename: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, retype: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, remove: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, rename: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro, retype: planUsage.totalPercentUsed}}
