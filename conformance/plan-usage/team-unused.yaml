title: For the team-unused account, a changed field gives an error or "unavailable"
kinds: [usage-missing-fields]
turns:
  - request: plan_usage
    endpoint: {account: team-unused}
    expect: {level: should, data: {total: 0, auto: 0, api: 0}}
  - {request: plan_usage, endpoint: {account: team-unused, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: team-unused, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: team-unused, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: team-unused, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: team-unused, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: team-unused, retype: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: team-unused, remove: planUsage}}
  - {request: plan_usage, endpoint: {account: team-unused, rename: planUsage}}
  - {request: plan_usage, endpoint: {account: team-unused, retype: planUsage}}
  - {request: plan_usage, endpoint: {account: team-unused, remove: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, rename: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, retype: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, remove: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, rename: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, retype: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, remove: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, rename: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-unused, retype: planUsage.totalPercentUsed}}
