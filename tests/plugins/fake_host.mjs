// Plays the agent to one of our JavaScript plugins:
//
//     node fake_host.mjs HOST PLUGIN_FILE < capture.jsonl
//
// A row whose event is in parentheses holds what the agent's API returned at that point.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [host, file] = process.argv.slice(2);
const rows = readFileSync(0, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
const { default: plugin } = await import(pathToFileURL(file));

let position = 0;
function* events() {
  for (position = 0; position < rows.length; position++) {
    if (!rows[position].event.startsWith("(")) yield rows[position];
  }
}
const nextResult = (call) => rows.slice(position).find(({ event }) => event.startsWith(`(${call}`))?.data;

function expectNoResult(result) {
  if (result !== undefined) throw new Error(`A handler returned ${JSON.stringify(result)}`);
}

async function opencode() {
  const described = rows.filter(({ event }) => event === "(client.session.get)");
  const session = {
    get: async ({ path }) => described.find(({ data }) => data.id === path.id) ?? {},
    messages: async () => ({ data: nextResult("client.session.messages") }),
  };
  const hooks = await plugin.server({ client: { session } });
  for (const { event, data } of events()) {
    if (event.startsWith("hook:")) expectNoResult(await hooks[event.slice(5)]?.(data?.input, data?.output));
    else expectNoResult(await hooks.event?.({ event: { type: event, properties: data } }));
  }
}

async function opencode2() {
  const parents = new Map();
  const root = (id) => (parents.get(id) ? root(parents.get(id)) : id);
  const message = { list: () => nextResult("data.session.message.list") };
  let route = rows[0].data.route ?? rows[0].ctx.route ?? { type: "home" };
  let listener;
  const listen = (callback) => void (listener = callback);
  plugin.setup({ data: { listen, session: { root, message } }, ui: { router: { current: () => route } } });
  for (const { event, data, ctx } of events()) {
    route = ctx.route ?? route;
    await listener?.({ details: { type: event, data } });
    if (event === "session.created") parents.set(data.sessionID, data.parentID);
  }
}

async function pi(extras = {}) {
  const handlers = new Map();
  plugin({ on: (name, handler) => handlers.set(name, handler), ...extras });
  for (const { event, data, ctx } of events()) {
    const sessionManager = { getSessionId: () => ctx.sessionId };
    const getAsyncJobSnapshot = () => ({ running: ctx.jobs ?? [] });
    expectNoResult(await handlers.get(event)?.(data, { ...ctx, sessionManager, getAsyncJobSnapshot }));
  }
}

await { opencode, opencode2, pi, omp: () => pi({ pi: {} }) }[host]();
