// The tabs that the debugger is attached to.

import { update } from "./state.js";

// A tab that opens this soon after an agent's input is taken to be the result of it.
const POPUP_WINDOW_MS = 1500;

/** @type {Map<number, Promise<void>>} */
const attachments = new Map();
/** @type {Map<number, number[]>} The last two active tabs of each window, newest first. */
const recentlyActive = new Map();
let lastInput = { tabId: -1, at: -Infinity };

/** @param {chrome.tabs.Tab} tab */
export function describe({ id = -1, windowId, url, pendingUrl, title, active, discarded }) {
  const attached = attachments.has(id);
  return { tabId: id, windowId, url: url || pendingUrl, title, active, attached, discarded };
}

/** @param {number} tabId */
export function attach(tabId) {
  let attachment = attachments.get(tabId);
  if (attachment === undefined) {
    attachment = chrome.debugger.attach({ tabId }, "1.3").then(publish, (error) => {
      forget(tabId);
      throw error;
    });
    attachments.set(tabId, attachment);
  }
  return attachment;
}

/** @param {number} tabId */
export async function detach(tabId) {
  forget(tabId);
  // It fails only if the tab is gone or was not attached, and either will do.
  await chrome.debugger.detach({ tabId }).catch(() => {});
}

export function detachAll() {
  return Promise.all([...attachments.keys()].map(detach));
}

/** @param {number} tabId */
export function forget(tabId) {
  attachments.delete(tabId);
  publish();
}

/**
 * Send one DevTools command, attaching first if need be.
 * @param {{tabId: number, sessionId?: string}} target
 * @param {string} method
 * @param {Record<string, unknown>} [params]
 * @returns {Promise<any>}
 */
export async function send(target, method, params) {
  await attach(target.tabId);
  if (method.startsWith("Input.")) lastInput = { tabId: target.tabId, at: performance.now() };
  return chrome.debugger.sendCommand(target, method, params);
}

/** @param {{tabId: number, windowId: number}} activation */
export function noteActivation({ tabId, windowId }) {
  const [previous = tabId] = recentlyActive.get(windowId) ?? [];
  recentlyActive.set(windowId, [tabId, previous]);
}

/**
 * Chrome brings the target of a `target="_blank"` link to the front, even when an agent clicked it
 * in a background tab. Give the user their tab back.
 * @param {chrome.tabs.Tab} tab
 */
export function keepInBackground({ id, windowId, active, pendingUrl }) {
  const recent = performance.now() - lastInput.at < POPUP_WINDOW_MS;
  if (!active || !recent || pendingUrl?.startsWith("chrome:")) return;
  const previous = recentlyActive.get(windowId)?.find((tabId) => tabId !== id);
  if (previous !== undefined && previous !== lastInput.tabId) {
    chrome.tabs.update(previous, { active: true }).catch(() => {});
  }
}

export async function noteActiveTabs() {
  for (const { id = -1, windowId } of await chrome.tabs.query({ active: true })) {
    if (!recentlyActive.has(windowId)) noteActivation({ tabId: id, windowId });
  }
}

function publish() {
  update({ tabIds: [...attachments.keys()] });
}
