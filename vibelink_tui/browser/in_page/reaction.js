// Whether the page still has something to do about an input. After input, Chrome runs no timer
// until it has drawn a frame, so waiting when there is nothing to wait for costs a whole one.

import { pause } from "./elements.js";

export const ALL_CHANGES = { subtree: true, childList: true, attributes: true, characterData: true };
// If we never come back, nothing of ours may stay in the user's page.
export const WATCH_MS = 3000;

/** @type {{ticket: number, stirred: boolean, stop: AbortController}} */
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
  const watched = { ticket: takeTicket(), stirred: navigation.currentEntry === null, stop };
  const stir = () => (watched.stirred = true);
  const observer = new MutationObserver(stir);
  const options = { capture: true, signal: stop.signal };
  for (const root of new Set([document, element.getRootNode()])) {
    observer.observe(root, ALL_CHANGES);
    for (const type of ["submit", "formdata"]) root.addEventListener(type, stir, options);
  }
  navigation.addEventListener("navigate", stir, options);
  stop.signal.onabort = () => {
    observer.disconnect();
    stir();
  };
  reaction = watched;
};

/**
 * Let the page run what it has queued since `watchReaction`, such as the submission of a form.
 * @returns {Promise<boolean>} Whether it has set a timer or asked for a frame.
 */
export const catchUp = async () => {
  const ticket = takeTicket();
  const scheduled = ticket !== reaction.ticket + 2;
  reaction.ticket = ticket;
  if (scheduled || reaction.stirred) {
    reaction.stirred = true;
    reaction.ticket++; // The pause has a timer of its own.
    await pause();
  }
  return scheduled;
};
