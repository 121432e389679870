// The mock that a host's team would write for itself.
require("fs").readFileSync(0);
console.log(JSON.stringify({ type: "system", subtype: "init", session_id: "s" }));
console.log(JSON.stringify({ type: "assistant", message: { content: [{ text: "Hello" }] } }));
console.log(JSON.stringify({ type: "result", subtype: "success", result: "Hello" }));
