// The CLI backend: OpenClaw starts the Python backend once for each turn.
import { resolveAgentConfig } from "openclaw/plugin-sdk/agent-scope-runtime";
import {
  loadExecApprovals,
  resolveExecApprovalsFromFile,
} from "openclaw/plugin-sdk/exec-approvals-runtime";
import { ID, launch } from "./backend.js";

// Cursor prints nothing while a command runs, and a resumed turn would get 3 minutes at most.
const SILENCE = { minMs: 600_000, maxMs: 600_000 };

// Each channel nests its groups differently. Only the rules are taken, since the rest holds tokens.
const toolRules = (value) =>
  Object.entries(value && typeof value === "object" ? value : {}).flatMap(([key, inner]) => {
    const rules = key === "tools" ? [inner] : key === "toolsBySender" ? Object.values(inner ?? {}) : null;
    return rules?.map((rule) => ({ allow: rule?.allow, deny: rule?.deny })) ?? toolRules(inner);
  });

function policy({ config = {}, agentId }) {
  const agent = agentId && resolveAgentConfig(config, agentId);
  const layer = ({ exec, profile, allow, deny, byProvider, toolsBySender } = {}, sandbox) => ({
    exec,
    profile,
    allow,
    deny,
    byProvider,
    toolsBySender,
    sandbox: sandbox?.mode,
  });
  const { security, ask } = resolveExecApprovalsFromFile({ file: loadExecApprovals(), agentId }).agent;
  return {
    layers: [layer(config.tools, config.agents?.defaults?.sandbox), layer(agent?.tools, agent?.sandbox)],
    approvals: { security, ask },
    elsewhere: toolRules([config.channels, config.tools?.subagents]),
  };
}

// No hook is given the session, but the system prompt names it.
function sessions(api, { agentId, systemPrompt }) {
  const named = [...systemPrompt.matchAll(/^Runtime: .*?\bsession=(.+?)(?: \||$)/gm)];
  const entries = named.map(([, sessionKey]) =>
    api.runtime.agent.session.getSessionEntry({ agentId, sessionKey }),
  );
  return entries
    .filter(Boolean)
    .map(({ permissionMode, execHost, sandbox }) => ({ permissionMode, execHost, sandbox }));
}

function invocation({ command, args, env }) {
  const fresh = [...args, "turn"];
  return { command, env, args: fresh, resumeArgs: [...fresh, "--resume", "{sessionId}"] };
}

export const cliBackend = (api) => ({
  id: ID,
  modelProvider: ID, // `/btw` only finds a backend that serves a provider.
  bundleMcp: true,
  bundleMcpMode: "claude-config-file",
  ownsNativeCompaction: true,
  nativeToolMode: "always-on",
  sideQuestionToolMode: "disabled",
  config: {
    ...invocation(launch(api, api.config)),
    input: "stdin",
    output: "jsonl",
    modelArg: "--model",
    sessionMode: "existing",
    freshSessionRecovery: "invalidated-only",
    systemPromptFileArg: "--system-prompt-file",
    systemPromptWhen: "always",
    imageArg: "--image",
    imageMode: "repeat",
    imagePathScope: "temp",
    serialize: false, // The backend queues the turns of a workspace, under a deadline.
    reliability: { watchdog: { fresh: SILENCE, resume: SILENCE } },
  },
  normalizeConfig: (adapter, context = {}) => ({
    ...adapter,
    ...invocation(launch(api, context.config ?? api.config, context.config && policy(context))),
  }),
  transformSystemPrompt: (context) =>
    `${context.systemPrompt}\ncursor-backend-sessions: ${JSON.stringify(sessions(api, context))}`,
  resolveExecutionArgs: ({ baseArgs, thinkingLevel = "", executionMode = "agent" }) => [
    ...baseArgs,
    `--thinking=${thinkingLevel}`,
    `--execution-mode=${executionMode}`,
  ],
  parseJsonlEvent: (line) => JSON.parse(line),
});
