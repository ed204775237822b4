// Whether the page still has something to do about an input. After input, Chrome runs no timer
// until it has drawn a frame, so waiting when there is nothing to wait for costs a whole one.

import { pause } from "./elements.js";

export const ALL_CHANGES = {
  subtree: true,
  childList: true,
  attributes: true,
  characterData: true,
};
// If we never come back, nothing of ours may stay in the user's page.
export const WATCH_MS = 3000;

/** @type {{ticket: number, leaving: boolean, changed: boolean, stop: AbortController}} */
let reaction;

/** All of a page's worlds draw their timer and frame ids from the same two counters. */
const takeTicket = () => {
  const [timer, frame] = [setTimeout(() => {}), requestAnimationFrame(() => {})];
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  return timer + frame;
};

/** @type {(element: Element) => void} Call it just before the input. */
export const watchReaction = (element) => {
  reaction?.stop.abort();
  const stop = new AbortController();
  setTimeout(() => stop.abort(), WATCH_MS);
  // A page with no origin of its own is not told of its navigations.
  const leaving = navigation.currentEntry === null;
  const watched = { ticket: takeTicket(), leaving, changed: false, stop };
  const noteLeaving = () => (watched.leaving = true);
  const observer = new MutationObserver(() => (watched.changed = true));
  const options = { capture: true, signal: stop.signal };
  for (const root of new Set([document, element.getRootNode()])) {
    observer.observe(root, ALL_CHANGES);
    for (const type of ["submit", "formdata"]) root.addEventListener(type, noteLeaving, options);
  }
  navigation.addEventListener("navigate", noteLeaving, options);
  stop.signal.onabort = () => {
    observer.disconnect();
    noteLeaving();
  };
  reaction = watched;
};

/** Whether the page has set a timer or asked for a frame. Once it has, the count stays off. */
const hasScheduled = () => {
  reaction.ticket += 2;
  return takeTicket() !== reaction.ticket;
};

export const hasQueued = () => reaction.leaving || hasScheduled();

/**
 * Let the page run what it has queued since `watchReaction`, such as the submission of a form.
 * @returns {Promise<boolean>} Whether that includes timers or frames, which may take longer.
 */
export const catchUp = async () => {
  const scheduled = hasScheduled();
  if (scheduled || reaction.leaving || reaction.changed) await pause();
  return scheduled;
};
