// Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
//
// Reports OpenCode 2's turns to the VibeLink pane it runs in. A TUI plugin is the only kind that
// has this pane's variables, but it hears the sessions of every other pane as well.

import { holdUntil } from "./hold.js";
import {
  INTERRUPTED,
  Pane,
  answered,
  countsOf,
  failed,
  harmless,
  insidePane,
  textOf,
} from "./pane.mjs";

function setup({ data, ui }) {
  if (!insidePane()) return undefined;
  const pane = new Pane("opencode");

  function shownSession() {
    const { sessionID } = ui.router.current();
    return sessionID && data.session.root(sessionID);
  }

  // A turn that began here stays ours when the user switches to another session.
  function isOurs(session) {
    const root = data.session.root(session);
    return root === shownSession() || pane.isRunning(root);
  }

  function begin(session, prompt) {
    if (data.session.root(session) !== session) return;
    const isNew = !pane.isRunning(session);
    pane.begin(session, prompt);
    if (isNew) harmless(holdUntil)(session, pane.flush());
  }

  function countTokens(session) {
    const messages = data.session.message.list(session);
    const turn = messages.slice(messages.findLastIndex(({ type }) => type === "user") + 1);
    for (const { id, model, tokens } of turn) {
      if (tokens) pane.count(session, id, { model: model?.id, ...countsOf(tokens) });
    }
  }

  function end(session, outcome) {
    harmless(countTokens)(session);
    pane.end(session, outcome);
    pane.dropDialogs(session);
  }

  // Only the newest message counts. After a compaction or a shell command it is not an answer.
  function outcomeOf(session) {
    const last = data.session.message.list(session).findLast(({ type }) => type !== "idle");
    return last?.type === "assistant" ? answered(textOf(last.content)) : INTERRUPTED;
  }

  const events = {
    "session.inbox.enqueued": ({ sessionID, item }) =>
      item.type === "user" && begin(sessionID, item.payload.text),
    "session.execution.started": ({ sessionID }) => begin(sessionID),
    "session.execution.succeeded": ({ sessionID }) => end(sessionID, outcomeOf(sessionID)),
    "session.execution.failed": ({ sessionID, error }) => end(sessionID, failed(error?.message)),
    "session.execution.interrupted": ({ sessionID }) => end(sessionID, INTERRUPTED),
    "permission.asked": ({ id, sessionID: session, action, resources }) => {
      const message = `${action}: ${resources?.join(", ")}`;
      pane.openDialog(id, { session, kind: "permission", message });
    },
    "permission.replied": ({ requestID, reply }) => pane.closeDialog(requestID, reply === "reject"),
    "form.created": ({ form: { id, sessionID: session, title, fields } }) =>
      pane.openDialog(id, {
        session,
        kind: "question",
        message: fields?.[0]?.description ?? title,
      }),
    "form.replied": ({ id }) => pane.closeDialog(id),
    "form.cancelled": ({ id }) => pane.closeDialog(id, true),
  };

  pane.bind(shownSession());
  return data.listen(
    harmless(({ details: { type, data: event } }) => {
      if (type in events && isOurs(event.sessionID ?? event.form.sessionID)) events[type](event);
    }),
  );
}

export default { id: "vibelink", setup };
