// Chrome brings the target of a `target="_blank"` link to the front, even when an agent clicked it
// in a background tab. This gives the user their tab back.

// The page's report that it opens a window and the new tab come in either order, this close.
const SAME_EVENT_MS = 1500;

/** @type {Map<number, number[]>} The last two active tabs of each window, newest first. */
const recentlyActive = new Map();
/** @type {{tabId: number, at: number} | null} */
let opener = null;
/** @type {{tabId: number, at: number} | null} The tab that a new one has just displaced. */
let displaced = null;

export async function noteActiveTabs() {
  for (const { id = -1, windowId } of await chrome.tabs.query({ active: true })) {
    if (!recentlyActive.has(windowId)) noteActivation({ tabId: id, windowId });
  }
}

/** @param {{tabId: number, windowId: number}} activation */
export function noteActivation({ tabId, windowId }) {
  const [previous = tabId] = recentlyActive.get(windowId) ?? [];
  recentlyActive.set(windowId, [tabId, previous]);
}

/** @param {number} tabId An agent's tab, whose page is opening another. */
export function noteOpener(tabId) {
  opener = { tabId, at: performance.now() };
  giveBack();
}

/** @param {chrome.tabs.Tab} tab */
export function noteNewTab({ id, windowId, active }) {
  const tabId = recentlyActive.get(windowId)?.find((each) => each !== id);
  if (!active || tabId === undefined) return;
  displaced = { tabId, at: performance.now() };
  giveBack();
}

function giveBack() {
  if (!opener || !displaced || Math.abs(opener.at - displaced.at) > SAME_EVENT_MS) return;
  // If the user was looking at the opener itself, the click may well have been theirs.
  if (displaced.tabId !== opener.tabId) {
    chrome.tabs.update(displaced.tabId, { active: true }).catch(() => {});
  }
  opener = null;
  displaced = null;
}
