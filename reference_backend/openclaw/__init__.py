"""What the OpenClaw plugin forwards to: `python -m reference_backend.openclaw turn|call`."""
