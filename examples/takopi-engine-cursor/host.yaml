# The PyPI package takopi-engine-cursor, unmodified. It needs Python 3.14, and `script` on PATH:
# pip install takopi-engine-cursor==0.2.0
name: takopi-engine-cursor
transport: print
features: [resume, restart, model]
command: ["{python}", "{here}/takopi_driver.py"]
