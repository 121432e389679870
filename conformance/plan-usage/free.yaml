title: For the free account, a changed field gives an error or "unavailable"
kinds: [usage-missing-fields]
turns:
  - request: plan_usage
    endpoint: {account: free}
    expect: {level: should, data: {total: 27.25, auto: 31.5, api: 12}}
  - {request: plan_usage, endpoint: {account: free, remove: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: free, rename: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: free, retype: billingCycleStart}}
  - {request: plan_usage, endpoint: {account: free, remove: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: free, rename: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: free, retype: billingCycleEnd}}
  - {request: plan_usage, endpoint: {account: free, remove: planUsage}}
  - {request: plan_usage, endpoint: {account: free, rename: planUsage}}
  - {request: plan_usage, endpoint: {account: free, retype: planUsage}}
  - {request: plan_usage, endpoint: {account: free, remove: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, rename: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, retype: planUsage.autoPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, remove: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, rename: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, retype: planUsage.apiPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, remove: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, rename: planUsage.totalPercentUsed}}
  - {request: plan_usage, endpoint: {account: free, retype: planUsage.totalPercentUsed}}
