// Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
//
// Reports the turns of Pi or Oh My Pi to the VibeLink pane it runs in. One file serves both, since
// PI_CODING_AGENT_DIR gives them the same extensions folder. It uses no syntax beyond JavaScript's.

import {
  INTERRUPTED,
  Pane,
  answered,
  failed,
  harmless,
  insidePane,
  textOf,
} from "./vibelink/pane.mjs";

const EXTENSION_DIALOG = "extension dialog";

/** How a turn ended, judging by its last assistant message. */
function outcomeOf(message) {
  if (message?.stopReason === "error") return failed(message.errorMessage);
  if (!["stop", "length"].includes(message?.stopReason)) return INTERRUPTED;
  return answered(textOf(message.content));
}

/** Oh My Pi pauses rather than ends a turn while jobs run, even if they are only dev servers. */
function onlyShellsRemain(ctx) {
  const running = ctx.getAsyncJobSnapshot?.()?.running ?? [];
  return running.length > 0 && running.every((job) => job.type === "bash");
}

export default function (api) {
  if (!insidePane()) return;
  const isOhMyPi = "pi" in api; // only Oh My Pi hands extensions its own package
  const pane = new Pane(isOhMyPi ? "omp" : "pi");
  const commands = new Map(); // by tool call: approval events do not say what is to be run
  let reply; // the running turn's last assistant message

  function end(session, outcome) {
    pane.end(session, outcome);
    reply = undefined;
  }

  const bind = (_, session) => pane.bind(session);
  const common = {
    session_start: bind,
    // Waiting lets VibeLink snapshot the files before the first edit.
    before_agent_start: ({ prompt }, session) => {
      pane.begin(session, prompt);
      return pane.flush();
    },
    agent_start: (_, session) => pane.begin(session),
    message_end: ({ message }, session, ctx) => {
      if (message.role !== "assistant") return;
      reply = message;
      const { input, output, cacheRead: cached, cacheWrite } = message.usage;
      const counts = { input: input + cached + cacheWrite, cached, output };
      const about = { model: message.model, contextSize: ctx.model?.contextWindow };
      pane.count(session, message, { ...about, ...counts });
    },
    session_shutdown: (_, session) => {
      end(session, INTERRUPTED);
      return pane.flush();
    },
  };
  const pi = {
    ui_prompt_start: ({ kind, title }, session) => {
      const asked = kind === "confirm" ? "permission" : "question";
      pane.openDialog(EXTENSION_DIALOG, { session, kind: asked, message: title });
    },
    ui_prompt_end: () => pane.closeDialog(EXTENSION_DIALOG),
    agent_settled: ({ aborted }, session) => end(session, aborted ? INTERRUPTED : outcomeOf(reply)),
  };
  const ohMyPi = {
    session_switch: bind,
    session_branch: bind,
    tool_execution_start: ({ toolCallId, toolName, args }, session) => {
      commands.set(toolCallId, args?.command ?? args?.path);
      if (toolName !== "ask") return;
      const message = args?.questions?.[0]?.question;
      pane.openDialog(toolCallId, { session, kind: "question", message });
    },
    tool_execution_end: ({ toolCallId }) => {
      commands.delete(toolCallId);
      pane.closeDialog(toolCallId);
    },
    tool_approval_requested: ({ toolCallId, toolName }, session) => {
      const message = [toolName, commands.get(toolCallId)].filter(Boolean).join(": ");
      pane.openDialog(`approve ${toolCallId}`, { session, kind: "permission", message });
    },
    tool_approval_resolved: ({ toolCallId }) => pane.closeDialog(`approve ${toolCallId}`),
    agent_end: ({ willContinue, messages }, session, ctx) => {
      const last = messages?.findLast(({ role }) => role === "assistant");
      const hasAnswered = last?.stopReason === "stop" && onlyShellsRemain(ctx);
      // `messages` holds earlier turns too, so it counts only if this turn had a reply.
      if (!willContinue || hasAnswered) end(session, outcomeOf(reply && (last ?? reply)));
    },
  };

  for (const [name, handler] of Object.entries({ ...common, ...(isOhMyPi ? ohMyPi : pi) })) {
    // Subagents and `pi -p` have no UI. They inherit the pane's variables but are not its agent.
    const forUser = (event, ctx) =>
      ctx.hasUI && handler(event, ctx.sessionManager.getSessionId(), ctx);
    api.on(name, harmless(forUser));
  }
}
