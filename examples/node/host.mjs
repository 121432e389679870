// The host under test: one turn in print mode. Put your own in its place.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export async function ask(prompt, { session, ...where } = {}) {
  const flags = ["--print", "--trust", "--output-format", "stream-json"];
  const cli = spawn("cursor-agent", session ? [...flags, "--resume", session] : flags, where);
  // A CLI that refuses to start never reads its prompt, and its stderr says why.
  cli.stdin.on("error", () => {}).end(prompt);
  let result;
  createInterface(cli.stdout).on("line", (line) => {
    const event = line.startsWith("{") && JSON.parse(line);
    if (event.type === "result") result = event;
  });
  const [stderr, [code]] = await Promise.all([text(cli.stderr), once(cli, "close")]);
  if (!result) throw new Error(stderr.trim() || `cursor-agent exited ${code} with no result`);
  return { text: result.result, session: result.session_id };
}
