// Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
//
// Reports the turns of OpenCode 1, or of Kilo, to the VibeLink pane it runs in. For OpenCode 2, see
// vibelink/tui.js.

import {
  INTERRUPTED,
  Pane,
  answered,
  countsOf,
  failed,
  harmless,
  insidePane,
  textOf,
} from "./vibelink/pane.mjs";

// These serve clients in other terminals, so their turns are not this pane's.
const SHARED_SERVER_COMMANDS = ["serve", "web", "acp"];

const pane = new Pane(/kilo[^/]*$/.test(process.execPath) ? "kilo" : "opencode");

async function server({ client }) {
  if (!insidePane() || SHARED_SERVER_COMMANDS.includes(process.argv[2])) return {};
  const subagents = new Map(); // by session: whether it has a parent
  const contextSizes = new Map(); // by model
  const errors = new Map(); // by session: the last error of its running turn

  async function isSubagent(id) {
    if (!subagents.has(id)) {
      const { data } = await client.session.get({ path: { id } });
      subagents.set(id, Boolean(data?.parentID));
    }
    return subagents.get(id);
  }

  // Only the newest message counts: any earlier answer belongs to an earlier turn.
  async function outcomeOf(id) {
    const reply = await client.session
      .messages({ path: { id }, query: { limit: 2 } })
      .catch(() => {});
    const { info, parts } = reply?.data?.at(-1) ?? {};
    const finished = info?.role === "assistant" && info.finish && info.finish !== "tool-calls";
    if (finished && !info.error) return info.summary ? INTERRUPTED : answered(textOf(parts));
    const error = info?.error ?? errors.get(id);
    if (error?.name === "MessageAbortedError") return INTERRUPTED;
    if (error) return failed(error.data?.message ?? error.name);
    return info ? INTERRUPTED : answered("");
  }

  async function begin(session, prompt) {
    if (!(await isSubagent(session))) pane.begin(session, prompt);
  }

  const closeDialog = ({ requestID, reply }) => pane.closeDialog(requestID, reply === "reject");
  const events = {
    "session.created": ({ info }) => subagents.set(info.id, Boolean(info.parentID)),
    "session.status": ({ sessionID, status }) => status.type === "busy" && begin(sessionID),
    "session.error": ({ sessionID, error }) =>
      pane.isRunning(sessionID) && errors.set(sessionID, error),
    "session.idle": async ({ sessionID }) => {
      if (pane.isRunning(sessionID)) pane.end(sessionID, await outcomeOf(sessionID));
      pane.dropDialogs(sessionID);
      errors.delete(sessionID);
    },
    "permission.asked": ({ id, sessionID: session, permission, patterns }) => {
      const message = `${permission}: ${patterns?.join(", ")}`;
      pane.openDialog(id, { session, kind: "permission", message });
    },
    "question.asked": ({ id, sessionID: session, questions }) =>
      pane.openDialog(id, { session, kind: "question", message: questions?.[0]?.question }),
    "permission.replied": closeDialog,
    "question.replied": closeDialog,
    "question.rejected": ({ requestID }) => pane.closeDialog(requestID, true),
    "message.updated": ({ info: { id, sessionID, modelID: model, tokens } }) =>
      tokens &&
      pane.count(sessionID, id, {
        model,
        contextSize: contextSizes.get(model),
        ...countsOf(tokens),
      }),
  };

  // OpenCode does not wait for one event's handler before it calls the next.
  let handled = Promise.resolve();
  const inOrder = (work) => (handled = handled.then(harmless(work)));

  pane.bind();
  return {
    "chat.message": async (input, output) => {
      await inOrder(() => begin(input.sessionID, textOf(output.parts)));
      await pane.flush(); // VibeLink snapshots the files now, before the first edit
    },
    "chat.params": harmless(({ model }) => contextSizes.set(model.id, model.limit.context)),
    event: async ({ event }) => {
      if (event.type in events) await inOrder(() => events[event.type](event.properties));
    },
    dispose: () => handled.then(() => pane.flush()),
  };
}

// OpenCode 2 calls only `setup`, in a shared service that holds some other pane's variables.
const setup = harmless(async ({ tool }) => {
  const { whileHeld } = await import("./vibelink/hold.js");
  await tool.hook(
    "execute.before",
    harmless(({ sessionID }) => whileHeld(sessionID)),
  );
});

export default { id: "vibelink-complete", server, setup };
