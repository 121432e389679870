# The PyPI package cursor-acp, unmodified: pip install cursor-acp==0.1.1
name: cursor-acp
transport: acp
features: [resume, stream]
command: ["{python}", "{here}/cursor_acp_driver.py"]
