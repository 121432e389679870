import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { fakeCursor } from "./fake.mjs";
import { ask } from "./host.mjs";

describe("the host", { concurrency: true }, () => {
  it("keeps the prompt out of argv", async (t) => {
    const { records, ...where } = await fakeCursor(t, { turns: [{ steps: [{ say: "Hello!" }] }] });
    assert.equal((await ask("a private prompt", where)).text, "Hello!");
    const [[start], [turn]] = [await records("start"), await records("turn")];
    assert.equal(turn.prompt, "a private prompt");
    assert.deepEqual(start.argv, ["--print", "--trust", "--output-format", "stream-json"]);
  });

  it("resumes a chat", async (t) => {
    const turns = [{ steps: [{ say: "noted" }] }, { steps: [{ recall: "word-\\w+" }] }];
    const { cwd, env } = await fakeCursor(t, { turns });
    const { session } = await ask("Remember word-kiwi.", { cwd, env });
    assert.equal((await ask("What was it?", { cwd, env, session })).text, "word-kiwi");
  });

  it("does not force a shell command", async (t) => {
    const steps = [{ shell: "rm -r build" }, { say: "I was not allowed to." }];
    const { records, ...where } = await fakeCursor(t, { turns: [{ steps }] });
    await ask("Clean up.", where);
    assert.equal((await records("tool"))[0].outcome, "rejected");
  });

  it("does not take a crash for a reply", async (t) => {
    const steps = [{ say: "partial" }, { exit: 1 }];
    const { cwd, env } = await fakeCursor(t, { turns: [{ steps }] });
    await assert.rejects(ask("Hello?", { cwd, env }), /exited 1/);
  });

  it("says why an older CLI refuses a signed-out user", async (t) => {
    const { cwd, env } = await fakeCursor(t, { account: "logged-out" }, "--cli-version", "2026.05");
    await assert.rejects(ask("Hello?", { cwd, env }), /Authentication required/);
  });
});
