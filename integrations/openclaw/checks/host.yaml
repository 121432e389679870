# OpenClaw's gateway with the plugin. Run the suite under with_gateway.py, which supplies the command.
name: openclaw
transport: print
features: [resume, restart, model, thinking, images, system_prompt, timeout, cancel, stream, tools,
  usage, deny_plugins, env_hygiene]
command: [openclaw-driver]
deadline: 60
