// The tabs that the debugger is attached to.

import { update } from "./state.js";

/** @type {Map<number, Promise<void>>} */
const attachments = new Map();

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
  return chrome.debugger.sendCommand(target, method, params);
}

function publish() {
  update({ tabIds: [...attachments.keys()] });
}
