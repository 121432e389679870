name: reference-backend
transport: [print, acp]
features: [resume, model, aliases, thinking, images, system_prompt, read_only, full_access,
  timeout, cancel, stream, tools, usage, deny_plugins, env_hygiene, restart, approve, files]
command: ["{python}", -P, -m, reference_backend.driver, "{transport}"]
