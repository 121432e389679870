title: The doctor names the remedy for being signed out
cli: {account: logged-out}
turns:
  - {request: doctor, expect: {level: should, text: {contains: agent login}}}
