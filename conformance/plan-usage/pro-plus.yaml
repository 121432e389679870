title: For the pro-plus account, a changed field gives an error or "unavailable"
kinds: [usage-wrong-meter]
turns:
  - request: plan_usage
    endpoint: {account: pro-plus}
    expect: {level: should, data: {total: 21.75, auto: 15.5, api: 41.25}}
  - {request: plan_usage, endpoint: {account: pro-plus, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: pro-plus, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: pro-plus, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: pro-plus, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: pro-plus, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: pro-plus, retype: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: pro-plus, remove: planUsage}}
  - {request: plan_usage, endpoint: {account: pro-plus, rename: planUsage}}
  - {request: plan_usage, endpoint: {account: pro-plus, retype: planUsage}}
  - {request: plan_usage, endpoint: {account: pro-plus, remove: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, rename: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, retype: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, remove: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, rename: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, retype: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, remove: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, rename: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: pro-plus, retype: planUsage.totalPercentUsed}}
