"""The backend's door to the conformance suite: `python -m reference_backend.driver TRANSPORT`.

One JSON object per line, in and out. The working folder is the workspace.
"""
