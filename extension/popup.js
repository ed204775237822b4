// Shows the worker's state, and sends it the user's two choices: the pause and the pairing code.

import { BUILD } from "./build.js";

/** @typedef {import("./state.js").State} State */

/** @type {Record<State["connection"], [heading: string, advice: string]>} */
const WORDING = {
  connected: ["Connected to VibeLink", ""],
  waiting: ["Not connected", "Start VibeLink. If it is running, “vibelink doctor” says why."],
  needsCode: ["Not paired", "Run “vibelink browser chrome --code” and paste the code here."],
  refused: ["Connection refused", ""],
};

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));

async function render() {
  const { state } = /** @type {{state?: State}} */ (await chrome.storage.session.get("state"));
  if (state === undefined) return;
  const [heading, advice] = WORDING[state.connection];
  element("connection").textContent = heading;
  element("connection").dataset.connection = state.connection;
  element("detail").textContent = state.detail || advice;
  element("pairing").hidden = BUILD.storePort === null || state.connection === "connected";
  input("pause").checked = state.paused;

  const tabs = (await chrome.tabs.query({})).filter(({ id = -1 }) => state.tabIds.includes(id));
  element("tabs").replaceChildren(
    ...tabs.map(({ title = "", url = "" }) =>
      Object.assign(document.createElement("li"), { textContent: title || url, title: url }),
    ),
  );
}

input("pause").addEventListener("change", () => {
  chrome.runtime.sendMessage({ paused: input("pause").checked });
});
element("pairing").addEventListener("submit", (event) => {
  event.preventDefault();
  chrome.runtime.sendMessage({ code: input("code").value });
  input("code").value = "";
});
chrome.storage.session.onChanged.addListener(render);
chrome.tabs.onUpdated.addListener(render);

// Any message wakes a stopped worker, which then publishes its state.
chrome.runtime.sendMessage({});
render();
