// A third party's OpenCode plugin, written for VibeLink Desktop. It spawns one detached process per
// event, leaves that process's stdin open, and sends `idle` and `complete` at the same moment.

import { spawn } from "node:child_process";

const { VIBELINK_CLI_EXE, VIBELINK_SESSION_ID, VIBELINK_PANE_ID, VIBELINK_PANE_INSTANCE_ID } = process.env;
const target = [
  ["--workspace", VIBELINK_SESSION_ID],
  ["--pane", VIBELINK_PANE_ID],
  ["--agent-id", "third-party"],
  ["--pane-instance-id", VIBELINK_PANE_INSTANCE_ID],
].flat();

function state(name) {
  spawn(VIBELINK_CLI_EXE, ["terminal", "state", ...target, "--state", name], { detached: true }).unref();
}

export const ThirdParty = async ({ client }) => ({
  "chat.message": async () => state("working"),
  event: async ({ event: { type, properties } }) => {
    if (type === "permission.asked") state("waiting");
    if (type !== "session.idle") return;
    const { data } = await client.session.messages({ path: { id: properties.sessionID } });
    const text = data.at(-1).parts.map((part) => part.text ?? "").join("");
    state("idle");
    const child = spawn(VIBELINK_CLI_EXE, ["terminal", "complete", ...target, "--hook-stdin"]);
    child.stdin.end(JSON.stringify({ vibelinkFinalResponse: text }));
  },
});
