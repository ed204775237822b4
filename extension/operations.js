// Everything that VibeLink can ask of the browser. docs/browser.md describes the frames.

import { pruneNode, pruneReply } from "./prune.js";
import { state, update } from "./state.js";
import { attach, describe, detach, send } from "./tabs.js";

/**
 * @typedef {object} Request
 * @property {number} id
 * @property {string} op
 * @property {number} tabId
 * @property {string} [sessionId] A cross-site frame inside the tab.
 * @property {string} [frameId]
 * @property {string} method
 * @property {Record<string, unknown>} [params]
 * @property {string[]} nodeIds
 * @property {string} [url]
 * @property {boolean} [paused]
 * @property {number} [maxBytes]
 */

/** What this extension offers beyond the v1 frames. */
export const FEATURES = ["sessions", "axChildren", "reloadTab", "setPaused", "reloadExtension"];

const ALLOWED_WHILE_PAUSED = new Set(["detach", "setPaused", "reloadExtension"]);
const SWITCHES_OFF = /^(Page\.stopScreencast|Accessibility\.disable)$/;
const INTERCEPTIONS = /^(Page\.setInterceptFileChooserDialog|Input\.setInterceptDrags)$/;

/** @type {Record<string, (request: Request) => unknown>} */
const OPERATIONS = {
  listTabs: async () => ({ tabs: (await chrome.tabs.query({})).map(describe) }),
  newTab: async ({ url }) => describe(await openInBackground(url)),
  closeTab: ({ tabId }) => chrome.tabs.remove(tabId),
  reloadTab: ({ tabId }) => chrome.tabs.reload(tabId),
  attach: ({ tabId }) => attach(tabId),
  detach: ({ tabId }) => detach(tabId),
  send: async ({ tabId, sessionId, method, params }) =>
    pruneReply(method, await send({ tabId, sessionId }, method, params)),
  axChildren,
  setPaused: ({ paused }) => update({ paused: paused === true }),
  reloadExtension: () => chrome.runtime.reload(),
};

/** @param {Request} request */
export async function perform(request) {
  if (!Object.hasOwn(OPERATIONS, request.op)) throw new Error(`Unknown op: ${request.op}`);
  if (state.paused && !ALLOWED_WHILE_PAUSED.has(request.op) && !tidiesUp(request)) {
    throw new Error("Paused by the user");
  }
  return OPERATIONS[request.op](request);
}

/**
 * A pause must not leave a tab with its file chooser or its dragging taken from the user.
 * @param {Request} request
 */
function tidiesUp({ op, tabId, method, params }) {
  const turnsOff = SWITCHES_OFF.test(method) || (INTERCEPTIONS.test(method) && !params?.enabled);
  return op === "send" && turnsOff && state.tabIds.includes(tabId);
}

/** @param {string | undefined} url */
async function openInBackground(url) {
  const windows = await chrome.windows.getAll({ windowTypes: ["normal"] });
  if (windows.length > 0) return chrome.tabs.create({ url, active: false });
  // On macOS, Chrome keeps running with no window at all.
  const opened = await chrome.windows.create({ url, focused: false });
  return (await chrome.tabs.query({ windowId: opened?.id }))[0];
}

/**
 * The accessibility children of many nodes in one reply, without the bulk that a snapshot ignores.
 * @param {Request} request
 */
async function axChildren({ tabId, sessionId, frameId, nodeIds }) {
  const replies = await Promise.all(
    nodeIds.map((id) =>
      send({ tabId, sessionId }, "Accessibility.getChildAXNodes", { id, frameId }).catch(
        (error) => {
          // The page may have removed the node since its parent was read.
          if (error.message.includes("Invalid ID")) return { nodes: [] };
          throw error;
        },
      ),
    ),
  );
  return { nodes: replies.flatMap(({ nodes }) => nodes.map(pruneNode)) };
}
