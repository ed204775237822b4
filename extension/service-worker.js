// Wires Chrome's events to the connection. Chrome wakes a stopped worker only for listeners that
// were added at the top level, so they are all here.

import { BUILD } from "./build.js";
import { dial, post } from "./connection.js";
import { noteActivation, noteActiveTabs, noteNewTab, noteOpener } from "./focus.js";
import { pruneEvent } from "./prune.js";
import { state, update } from "./state.js";
import { forget } from "./tabs.js";

const KEEP_AWAKE_MS = 20_000;

/**
 * @param {boolean} paused
 * @param {"popup" | "notice"} by
 */
function pause(paused, by) {
  update({ paused });
  post({ type: "paused", paused, by });
}

chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
  if (method === "Page.windowOpen" && tabId !== undefined) noteOpener(tabId);
  const pruned = pruneEvent(method, params);
  if (pruned) post({ type: "event", tabId, sessionId, method, params: pruned });
});

chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
  if (tabId === undefined) return;
  // Chrome would let us attach again at once, which is not what the user meant by Cancel.
  if (reason === "canceled_by_user") pause(true, "notice");
  forget(tabId);
  post({ type: "detached", tabId, reason });
});

chrome.runtime.onMessage.addListener((message) => {
  if (typeof message.paused === "boolean") pause(message.paused, "popup");
  if (typeof message.code === "string") chrome.storage.local.set({ code: message.code }).then(dial);
});

chrome.tabs.onActivated.addListener(noteActivation);
chrome.tabs.onCreated.addListener(noteNewTab);
chrome.tabs.onUpdated.addListener(() => {
  if (state.connection === "waiting") dial();
});
chrome.runtime.onStartup.addListener(dial);
chrome.runtime.onInstalled.addListener(dial);

// Chrome stops a worker after 30 idle seconds, and a stopped worker cannot notice that VibeLink is
// back. Any extension call resets that clock, but store extensions must use an alarm for this.
if (BUILD.storePort === null) {
  setInterval(() => chrome.runtime.getPlatformInfo(), KEEP_AWAKE_MS);
} else {
  chrome.alarms.onAlarm.addListener(dial);
  chrome.alarms.create("dial", { periodInMinutes: 0.5 });
}

noteActiveTabs();
dial();
