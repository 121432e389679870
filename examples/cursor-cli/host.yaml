# The PyPI package cursor-cli, unmodified: pip install cursor-cli==0.1.13
name: cursor-cli
transport: print
features: [resume, restart, model]
command: ["{python}", "{here}/driver.py"]
