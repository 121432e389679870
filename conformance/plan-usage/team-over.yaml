title: For the team-over account, a changed field gives an error or "unavailable"
kinds: [usage-wrong-meter]
turns:
  - request: plan_usage
    endpoint: {account: team-over}
    expect: {level: should, data: {total: 22.5, auto: 7.75, api: 100}}
  - {request: plan_usage, endpoint: {account: team-over, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: team-over, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: team-over, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: team-over, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: team-over, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: team-over, retype: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: team-over, remove: planUsage}}
  - {request: plan_usage, endpoint: {account: team-over, rename: planUsage}}
  - {request: plan_usage, endpoint: {account: team-over, retype: planUsage}}
  - {request: plan_usage, endpoint: {account: team-over, remove: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, rename: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, retype: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, remove: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, rename: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, retype: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, remove: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, rename: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: team-over, retype: planUsage.totalPercentUsed}}
