// Where a pointer reaches an element, and whether a click or a wheel did.

import {
  boxes,
  control,
  describe,
  isEnabled,
  isVisible,
  lineage,
  refuse,
  words,
} from "./elements.js";

/** @typedef {{x: number, y: number}} Point */

const CLICK_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
const GEOMETRY = /^(transform|translate|scale|rotate|top|right|bottom|left|margin|width|height)/;
const CONTROLS =
  "a[href], button, input, label, select, summary, textarea, [role=button], [role=link], " +
  "[role=checkbox], [role=radio], [role=switch], [role=menuitem], [role=option], [role=tab]";
const FILLING_SHARE = 0.8;
// The centre first; the rest find the free part of an element that is partly covered.
const ACROSS = [0.5, 0.15, 0.85, 0.03, 0.97];
const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => ACROSS.map((x) => ({ x, y })));

/** @type {{verdict: string, stop: AbortController} | null} */
let watch = null;

/** @type {(element: Element, point: Point) => Element | null} What is in the way, if anything. */
const obstacle = (element, { x, y }) => {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const hit = root.elementFromPoint(x, y) ?? document.documentElement;
  const slotted = [...element.querySelectorAll("slot"), element].some(
    (slot) =>
      slot instanceof HTMLSlotElement &&
      slot.assignedNodes().some((node) => node.contains(hit) || node.parentNode === hit),
  );
  const reaches = [...lineage(hit)].some((each) => each === element || control(each) === element);
  return reaches || slotted ? null : hit;
};

/** @param {Element} element */
const area = (element) => boxes(element).reduce((sum, box) => sum + box.width * box.height, 0);

/**
 * A control inside the element that would take a click in its place, such as a row's Delete button.
 * One that fills the element, or says all that it says, is the element in a wrapper.
 * @type {(element: Element, point: Point) => Element | null}
 */
const rival = (element, { x, y }) => {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const inner = root.elementFromPoint(x, y)?.closest(CONTROLS);
  if (!inner || !element.contains(inner) || control(inner) === control(element)) return null;
  const fills = area(inner) >= FILLING_SHARE * area(element);
  return fills || ["", words(inner)].includes(words(element)) ? null : inner;
};

/**
 * A free point, or what covers them all.
 * @type {(element: Element, toClick: boolean) => Point | Element | null}
 */
const freePoint = (element, toClick) => {
  let cover = null;
  for (const box of boxes(element)) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (left >= right || top >= bottom) continue;
    for (const spot of SPOTS) {
      const point = { x: left + (right - left) * spot.x, y: top + (bottom - top) * spot.y };
      const inTheWay = obstacle(element, point) ?? (toClick ? rival(element, point) : null);
      if (inTheWay === null) return point;
      cover ??= inTheWay;
    }
  }
  return cover;
};

/** @param {Element} element */
const isMoving = (element) =>
  [...lineage(element)].some((each) =>
    each.getAnimations().some(({ playState, effect }) => {
      const ends = effect?.getComputedTiming().endTime !== Infinity;
      const frames = effect instanceof KeyframeEffect ? effect.getKeyframes() : [];
      const moves = frames.flatMap(Object.keys).some((property) => GEOMETRY.test(property));
      return playState === "running" && ends && moves;
    }),
  );

/** @param {Element} element */
export const reveal = (element) =>
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });

/** @type {(element: any) => Element} Styled checkboxes hide the input and show its label. */
const face = (element) => {
  const toggles = element.matches("input[type=checkbox], input[type=radio]");
  const usable = !toggles || (isVisible(element) && element.offsetWidth > 1);
  return usable ? element : ([...element.labels].find(isVisible) ?? element);
};

/**
 * A point at which the element takes a pointer, scrolling to it if need be.
 * @param {Element} element
 * @param {boolean} mustBeEnabled
 * @param {boolean} toClick
 */
export const aim = (element, mustBeEnabled, toClick = false) => {
  const name = describe(element);
  const target = face(element);
  if (!isVisible(target)) refuse("NotReady", `${name} is not visible.`);
  if (mustBeEnabled && !isEnabled(element)) refuse("NotReady", `${name} is disabled.`);
  if (isMoving(target)) refuse("NotReady", `${name} is still moving.`);
  let found = freePoint(target, toClick);
  if (found === null || found instanceof Element) {
    reveal(target);
    found = freePoint(target, toClick);
  }
  if (found === null) refuse("NotReady", `${name} is outside the viewport.`);
  if (found instanceof Element) refuse("NotReady", `${name} is covered by ${describe(found)}.`);
  return { ...found, name };
};

/**
 * Where a point inside a frame lies in this document.
 * @param {HTMLElement} frame
 * @param {Point} inner
 * @param {boolean} mustBeFree
 */
export const throughFrame = (frame, inner, mustBeFree) => {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth || 1;
  const x = box.left + scale * (frame.clientLeft + parseFloat(paddingLeft) + inner.x);
  const y = box.top + scale * (frame.clientTop + parseFloat(paddingTop) + inner.y);
  if (mustBeFree && (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight)) {
    refuse("NotReady", "The element's frame is outside the viewport.");
  }
  const cover = mustBeFree && obstacle(frame, { x, y });
  if (cover) refuse("NotReady", `The element's frame is covered by ${describe(cover)}.`);
  return { x, y };
};

/**
 * The page can change between aiming and clicking. So watch where the press really lands, and
 * swallow it if that is anywhere else.
 * @param {Element} element
 */
export const watchClick = (element) => {
  watch?.stop.abort();
  const target = face(element);
  const current = { verdict: "lost", stop: new AbortController() };
  watch = current;
  // If we never come back for the verdict, the user's own clicks must not be swallowed.
  const signal = AbortSignal.any([current.stop.signal, AbortSignal.timeout(3000)]);
  /** @param {Event} event */
  const judge = (event) => {
    if (!event.isTrusted) return;
    if (current.verdict === "lost") {
      const { clientX: x, clientY: y } = /** @type {MouseEvent} */ (event);
      const hit = event.composedPath().includes(target) || !obstacle(target, { x, y });
      current.verdict = hit && isEnabled(element) ? "hit" : "missed";
    }
    if (current.verdict === "missed") {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of CLICK_EVENTS) addEventListener(type, judge, { capture: true, signal });
};

export const clickVerdict = () => {
  watch?.stop.abort();
  return watch?.verdict;
};

export const viewportCentre = () => ({ x: innerWidth / 2, y: innerHeight / 2 });

/**
 * The scroll offsets of everything under a point, innermost first and the page's last, and
 * whether any of them has room to move in a direction.
 * @type {(point: Point, dx: number, dy: number) => {offsets: number[][], room: boolean}}
 */
export const scrollState = ({ x, y }, dx, dy) => {
  let hit = document.elementFromPoint(x, y) ?? document.documentElement;
  hit = hit.shadowRoot?.elementFromPoint(x, y) ?? hit;
  const page = document.scrollingElement ?? document.documentElement;
  const scrolls = (/** @type {Element} */ each) =>
    each !== page && /auto|scroll/.test(getComputedStyle(each).overflow);
  const scrollers = [...[...lineage(hit)].filter(scrolls), page];
  const room = scrollers.some(
    (each) =>
      (dy < 0 && each.scrollTop > 0) ||
      (dx < 0 && each.scrollLeft > 0) ||
      (dy > 0 && each.scrollTop + each.clientHeight < each.scrollHeight - 1) ||
      (dx > 0 && each.scrollLeft + each.clientWidth < each.scrollWidth - 1),
  );
  return { offsets: scrollers.map((each) => [each.scrollLeft, each.scrollTop]), room };
};
