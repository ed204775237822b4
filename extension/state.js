// What the popup shows. The worker owns it; the popup reads a copy from session storage.

/**
 * @typedef {object} State
 * @property {"waiting" | "needsCode" | "refused" | "connected"} connection
 * @property {string} detail The address when connected, the reason when refused.
 * @property {boolean} paused
 * @property {number[]} tabIds The tabs that the debugger is attached to.
 */

/** @type {State} */
export const state = { connection: "waiting", detail: "", paused: false, tabIds: [] };

/** Settles once a pause from before the worker started is in force again. */
export const restored = chrome.storage.local.get("paused").then(({ paused }) => {
  state.paused ||= paused === true;
  publish();
});

/** @param {Partial<State>} changes */
export function update(changes) {
  const before = JSON.stringify(state);
  Object.assign(state, changes);
  if ("paused" in changes) chrome.storage.local.set({ paused: state.paused });
  if (JSON.stringify(state) !== before) publish();
}

function publish() {
  chrome.storage.session.set({ state });
  chrome.action.setBadgeText({ text: state.paused ? "off" : "" });
}
