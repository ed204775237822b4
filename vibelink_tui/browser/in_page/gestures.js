// What became of a click or a drag. Chrome reports success whether or not the page saw one.

import { describe, isEnabled, isVisible, pause, refuse } from "./elements.js";
import { focused } from "./forms.js";
import { aim, face, freePoint, obstacle, pointIn, reveal } from "./pointer.js";
import { ALL_CHANGES, catchUp, hasQueued, WATCH_MS, watchReaction } from "./reaction.js";

/** @typedef {import("./pointer.js").Point} Spot */

const CLICK_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];

/**
 * @typedef {object} ClickWatch
 * @property {Element} target
 * @property {Spot} place Where the target was when it was last aimed at.
 * @property {"lost" | "missed" | "pressed" | "clicked"} verdict
 * @property {boolean} downloads
 * @property {Promise<boolean>} endsQuietly
 * @property {AbortController} stop
 */

/** @type {ClickWatch} */
let click;
/** @type {{changed: boolean, dropped: boolean, stop: AbortController}} */
let drag;

/** @type {(target: Element, place: Spot) => boolean} */
const hasMoved = (target, place) => {
  const { x, y } = target.getBoundingClientRect();
  return isVisible(target) && Math.hypot(x - place.x, y - place.y) > 1;
};

/**
 * Whether the click lands and nothing more can come of it. That is known as it ends, whereas any
 * later question has to wait for Chrome to draw the pressed element.
 * @type {(stop: AbortController) => Promise<boolean>}
 */
const endsQuietly = (stop) =>
  new Promise((resolve) => {
    // What a link or a form does with a click comes after its listeners.
    const acts = (/** @type {any} */ each) => each.form || each.matches?.("a, area, label");
    /** @param {Event} event */
    const conclude = (event) => {
      const landed = event.isTrusted && click.verdict === "clicked";
      resolve(landed && !event.composedPath().some(acts) && !hasQueued());
    };
    addEventListener("click", conclude, { signal: stop.signal });
    stop.signal.onabort = () => resolve(false);
  });

/**
 * Aim, and watch where the press really lands, since the page can change before it does. A press
 * that lands anywhere else is swallowed.
 * @type {(element: Element, offset: Spot | null) => Spot & {name: string, leavesField: boolean}}
 */
export const aimClick = (element, offset) => {
  click?.stop.abort();
  const target = face(element);
  const { x, y, name } = aim(element, { enabled: true, toClick: true, offset }, target);
  const [place, stop] = [target.getBoundingClientRect(), new AbortController()];
  click = {
    target,
    place,
    verdict: "lost",
    downloads: false,
    endsQuietly: endsQuietly(stop),
    stop,
  };
  const { signal } = stop;
  setTimeout(() => stop.abort(), WATCH_MS);
  /** @param {any} event */
  const judge = (event) => {
    if (!event.isTrusted) return;
    const reached = event.composedPath().includes(target);
    const hit = () => reached || !obstacle(target, { x: event.clientX, y: event.clientY });
    if (click.verdict === "lost")
      click.verdict = hit() && isEnabled(element) ? "pressed" : "missed";
    if (click.verdict === "missed") {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else if (event.type === "click" && hit()) click.verdict = "clicked";
  };
  for (const type of CLICK_EVENTS) addEventListener(type, judge, { capture: true, signal });
  /** @param {any} event */
  const noteDownload = (event) => (click.downloads ||= typeof event.downloadRequest === "string");
  navigation.addEventListener("navigate", noteDownload, { signal });
  watchReaction(target);
  const field = focused();
  // A field in another frame cannot be seen from here.
  const leavesField = field ? field !== element && !field.matches("a, button") : window !== top;
  return { x, y, name, leavesField };
};

/**
 * A field that loses the focus may show or hide a hint, and so move what is being pressed.
 * @returns {Promise<Spot | null>} Where to let go now, if it has moved.
 */
export const followPress = async () => {
  await catchUp();
  const { target, place, verdict } = click;
  if (verdict !== "pressed" || !hasMoved(target, place)) return null;
  const found = freePoint(target, true);
  if (found === null || found instanceof Element) return null;
  click.place = target.getBoundingClientRect();
  return found;
};

/** Its frame was covered or out of view. Scrolling to it may help the next try. */
export const abandonClick = () => {
  click.stop.abort();
  reveal(click.target);
};

export const earlyVerdict = async () => {
  const { endsQuietly, stop } = click;
  if (!(await endsQuietly)) return null;
  stop.abort();
  return { verdict: "clicked", downloads: false };
};

export const clickVerdict = async () => {
  const { target, place, verdict, stop } = click;
  const slipped = verdict === "pressed" && hasMoved(target, place);
  // A press that was not seen may yet be on its way.
  await (verdict === "clicked" ? catchUp() : pause());
  stop.abort();
  return { verdict: slipped ? "slipped" : verdict, downloads: click.downloads };
};

/** @type {(element: Element, offset: Spot | null) => Spot} What is dragged may be in the way. */
export const dropPoint = (element, offset) => {
  const target = face(element);
  if (!isVisible(target)) refuse("NotReady", `${describe(element)} is not visible.`);
  return pointIn(target, offset);
};

/** @type {(element: Element) => void} */
export const watchDrag = (element) => {
  drag?.stop.abort();
  const stop = new AbortController();
  // What is drawn on a canvas, or happens inside a frame, cannot be seen from here.
  drag = { changed: element.matches("canvas, iframe"), dropped: false, stop };
  const noteChange = () => (drag.changed = true);
  const options = { capture: true, signal: stop.signal };
  for (const type of ["input", "scroll"]) addEventListener(type, noteChange, options);
  addEventListener("drop", () => (drag.dropped = true), options);
  const observer = new MutationObserver(noteChange);
  for (const root of [document, element.getRootNode()]) observer.observe(root, ALL_CHANGES);
  stop.signal.onabort = () => observer.disconnect();
};

export const dragVerdict = async () => {
  await pause();
  drag.stop.abort();
  return { changed: drag.changed, dropped: drag.dropped };
};
