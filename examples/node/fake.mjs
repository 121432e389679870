// Gives a test its own fake, HOME and workspace, so that tests can run in parallel.
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const INSTALLER = fileURLToPath(new URL("fake-cursor/fake-cursor-agent", import.meta.url));

export async function fakeCursor(test, script, ...flags) {
  const root = await mkdtemp(join(tmpdir(), "fake-cursor-"));
  // Removing the folder also ends a call that hangs.
  test.after(() => rm(root, { recursive: true, maxRetries: 3 }));
  const [cli, home, cwd, file] = ["cli", "home", "work", "script.json"].map((n) => join(root, n));
  await Promise.all([mkdir(home), mkdir(cwd), writeFile(file, JSON.stringify(script))]);
  await promisify(execFile)(INSTALLER, ["install", cli, "--script", file, ...flags]);
  return {
    cwd,
    env: { HOME: home, PATH: cli + delimiter + process.env.PATH },
    /** The call log's records of one type, such as "start", "turn" or "tool". */
    async records(type) {
      const lines = (await readFile(join(cli, "calls.jsonl"), "utf8")).split("\n").slice(0, -1);
      return lines.map((line) => JSON.parse(line)).filter((record) => record.type === type);
    },
  };
}
