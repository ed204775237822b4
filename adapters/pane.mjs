// Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
//
// What the JavaScript plugins share: follow turns and dialogs, and tell the pane about them through
// `vibelink terminal state|complete`. Nothing here throws or prints, and every wait is bounded.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";

const PANE_VARIABLES = [
  "VIBELINK_CLI_EXE",
  "VIBELINK_SESSION_ID",
  "VIBELINK_PANE_ID",
  "VIBELINK_PANE_INSTANCE_ID",
];
// A report returns within two seconds by itself. This only bounds the wait for a broken one.
export const LONGEST_WAIT_MS = 2500;

export const INTERRUPTED = { vibelinkInterrupted: true, vibelinkReason: "interrupted" };
export const answered = (text) => ({ vibelinkFinalResponse: text });
export const failed = (reason) => ({ vibelinkError: reason || "The turn failed." });

export const insidePane = () => PANE_VARIABLES.every((name) => process.env[name]);

/** The text of a message's content, without its reasoning, tool calls or injected context. */
export function textOf(content) {
  if (typeof content === "string") return content;
  const parts = (content ?? []).filter((part) => part.type === "text" && !part.synthetic);
  return parts.map((part) => part.text).join("\n\n");
}

/** A handler that survives an event of unexpected shape, and gives the agent no result to act on. */
export const harmless =
  (handler) =>
  async (...args) => {
    try {
      await handler(...args);
    } catch {
      // The agent matters more than its status, and the screen is not ours to write on.
    }
  };

export class Pane {
  #agent;
  #sequence = 0;
  #turns = new Map(); // by session: the payload fields that describe its running turn
  #dialogs = new Map(); // by request id, oldest first
  #requests = new Map(); // by session: the token counts of its running turn, by request
  #refused = false; // the last dialog
  #sent = Promise.resolve();

  constructor(agent) {
    this.#agent = agent;
  }

  isRunning(session) {
    return this.#turns.has(session);
  }

  /** Resolves once VibeLink has taken every report made so far. */
  flush() {
    return this.#sent;
  }

  bind(session) {
    this.#send(["state", "--state", "bind"], { session_id: session });
  }

  /** Start a turn, or add a prompt to the one that is running. */
  begin(session, prompt) {
    if (this.isRunning(session) && !prompt) return;
    const turn = this.#turns.get(session) ?? { session_id: session, turn_id: randomUUID() };
    if (prompt) turn.prompt = turn.prompt ? `${turn.prompt}\n\n${prompt}` : prompt;
    this.#turns.set(session, turn);
    this.#refused = false;
    this.#sendState({ ...turn, prompt: prompt || undefined });
  }

  /** `dialog` is `{ session, kind, message }`, where `kind` is "permission" or "question". */
  openDialog(id, dialog) {
    this.#dialogs.set(id, dialog);
    this.#sendState();
  }

  /** Note one request to the model: `{ model, input, cached, output, contextSize }`. */
  count(session, id, request) {
    if (!this.isRunning(session) || !(request.input || request.output)) return;
    this.#requests.set(session, (this.#requests.get(session) ?? new Map()).set(id, request));
  }

  closeDialog(id, refused = false) {
    this.#refused = refused;
    if (this.#dialogs.delete(id)) this.#sendState();
  }

  /** Forget the dialogs of a session that has stopped: an interrupt closes them without an event. */
  dropDialogs(session) {
    if (this.#forgetDialogs(session)) this.#sendState();
  }

  /** End a turn with `answered(…)`, `failed(…)` or `INTERRUPTED`. A repeated end is ignored. */
  end(session, outcome) {
    const turn = this.#turns.get(session);
    if (!turn) return;
    this.#turns.delete(session);
    this.#forgetDialogs(session);
    const denial = outcome === INTERRUPTED && this.#refused && { vibelinkReason: "denied" };
    const vibelinkUsage = usageOf([...(this.#requests.get(session)?.values() ?? [])]);
    this.#requests.delete(session);
    this.#send(["complete"], { ...turn, ...outcome, ...denial, vibelinkUsage });
    if (this.#turns.size || this.#dialogs.size) this.#sendState();
  }

  #forgetDialogs(session) {
    const stale = [...this.#dialogs].filter(([, dialog]) => dialog.session === session);
    for (const [id] of stale) this.#dialogs.delete(id);
    return stale.length > 0;
  }

  #sendState(payload = {}) {
    const [dialog] = this.#dialogs.values();
    const state = dialog ? "waiting" : this.#turns.size ? "working" : "idle";
    const asked = { kind: dialog?.kind, message: dialog?.message };
    this.#send(["state", "--state", state], { ...payload, ...asked });
  }

  // Each report starts at once, because VibeLink orders them by when their processes started.
  #send(command, payload) {
    const flags = ["--agent-id", this.#agent, "--seq", String(++this.#sequence), "--hook-stdin"];
    const finished = run(["terminal", ...command, ...flags], JSON.stringify(payload));
    this.#sent = this.#sent.then(() => finished);
  }
}

function usageOf(requests) {
  const last = requests.at(-1);
  const total = (name) => requests.reduce((sum, request) => sum + request[name], 0);
  return (
    last && {
      model: last.model,
      inputTokens: total("input"),
      cachedTokens: total("cached"),
      outputTokens: total("output"),
      contextTokens: last.input + last.output,
      contextSize: last.contextSize,
    }
  );
}

/** OpenCode's way of counting, in ours. */
export const countsOf = ({ input, output, reasoning, cache }) => ({
  input: input + cache.read + cache.write,
  cached: cache.read,
  output: output + reasoning,
});

function run(args, input) {
  return new Promise((resolve) => {
    // Detached, so that the answer is still filed when the agent exits right after giving it.
    const options = { detached: true, stdio: ["pipe", "ignore", "ignore"] };
    const child = spawn(process.env.VIBELINK_CLI_EXE, args, options);
    const deadline = setTimeout(resolve, LONGEST_WAIT_MS);
    const finish = () => resolve(clearTimeout(deadline));
    child.on("error", finish).on("exit", finish).unref();
    child.stdin.on("error", () => {}).end(input);
  }).catch(() => {});
}
