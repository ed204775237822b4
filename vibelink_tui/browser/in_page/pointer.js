// Where a pointer reaches an element, and what a wheel can scroll there.

import {
  boxes,
  CONTROLS,
  control,
  describe,
  isEnabled,
  isSliver,
  isUnderSkin,
  isVisible,
  lineage,
  refuse,
  words,
} from "./elements.js";

/** @typedef {{x: number, y: number}} Point */

const GEOMETRY = /^(transform|translate|scale|rotate|top|right|bottom|left|margin|width|height)/;
const FILLING_SHARE = 0.8;
// The centre first; the rest find the free part of an element that is partly covered.
const ACROSS = [0.5, 0.15, 0.85, 0.03, 0.97];
const SPOTS = [0.5, 0.15, 0.85].flatMap((y) => ACROSS.map((x) => ({ x, y })));

/** @type {(element: Element) => Document | ShadowRoot} A list may just have drawn its rows anew. */
const rootOf = (element) =>
  element.isConnected ? /** @type {ShadowRoot} */ (element.getRootNode()) : document;

/** @type {(element: Element, point: Point) => Element | null} What is in the way, if anything. */
export const obstacle = (element, { x, y }) => {
  const hit = rootOf(element).elementFromPoint(x, y) ?? document.documentElement;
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
  const inner = rootOf(element).elementFromPoint(x, y)?.closest(CONTROLS);
  if (!inner || !element.contains(inner) || control(inner) === control(element)) return null;
  const fills = area(inner) >= FILLING_SHARE * area(element);
  return fills || ["", words(inner)].includes(words(element)) ? null : inner;
};

/**
 * A free point, or what covers them all.
 * @type {(element: Element, toClick: boolean) => Point | Element | null}
 */
export const freePoint = (element, toClick) => {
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

/** @type {(element: any) => Element} What a user would point at: it, its label or its skin. */
export const face = (element) => {
  const toggles = element.matches("input[type=checkbox], input[type=radio]");
  if (toggles && !(isVisible(element) && element.offsetWidth > 1)) {
    const label = [...element.labels].find(isVisible);
    if (label) return label;
  }
  if (!isUnderSkin(element)) return element;
  const found = freePoint(element, false);
  if (found && !(found instanceof Element) && !isSliver(element)) return element;
  const skin = [...lineage(element)].slice(1).find((each) => !isSliver(each));
  return skin && !skin.matches("html, body, form") ? skin : element;
};

/** @param {Point} point */
const inViewport = ({ x, y }) => x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;

/** @type {(field: Element, skin: Element) => Point | null} A skin may be far wider than its box. */
const overField = (field, skin) => {
  if (field === skin || control(skin) === field || isSliver(field)) return null;
  const { left, top, width, height } = field.getBoundingClientRect();
  const point = { x: left + width / 2, y: top + height / 2 };
  return inViewport(point) && !obstacle(skin, point) ? point : null;
};

/**
 * A point counted as `offsetX` and `offsetY` are, or else the centre. It is scrolled into view.
 * @type {(element: Element, offset?: Point | null) => Point}
 */
export const pointIn = (element, offset) => {
  const locate = () => {
    const { left, top, width, height } = element.getBoundingClientRect();
    if (!offset) return { x: left + width / 2, y: top + height / 2 };
    if (offset.x < 0 || offset.y < 0 || offset.x >= width || offset.y >= height) {
      const size = `${Math.round(width)}x${Math.round(height)}`;
      refuse("Invalid", `That point is outside ${describe(element)}, which is ${size}.`);
    }
    // Events carry whole pixels, rounded down.
    const x = Math.round(left + element.clientLeft + offset.x);
    return { x, y: Math.round(top + element.clientTop + offset.y) };
  };
  if (!inViewport(locate())) reveal(element);
  if (!inViewport(locate())) {
    const { x, y } = locate();
    scrollBy({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
  }
  if (!inViewport(locate())) refuse("NotReady", `${describe(element)} is outside the viewport.`);
  return locate();
};

/**
 * A point at which the element takes a pointer, scrolling to it if need be.
 * @param {Element} element
 * @param {{enabled?: boolean, toClick?: boolean, offset?: Point | null}} wanted
 * @param {Element} target
 */
export const aim = (element, { enabled, toClick = false, offset }, target = face(element)) => {
  const name = describe(element);
  if (!isVisible(target)) refuse("NotReady", `${name} is not visible.`);
  if (enabled && !isEnabled(element)) refuse("NotReady", `${name} is disabled.`);
  if (isMoving(target)) refuse("NotReady", `${name} is still moving.`);
  const look = () => {
    if (!offset) return overField(element, target) ?? freePoint(target, toClick);
    const point = pointIn(target, offset);
    return obstacle(target, point) ?? point;
  };
  let found = look();
  if (found === null || found instanceof Element) {
    reveal(target);
    found = look();
  }
  if (found === null) refuse("NotReady", `${name} is outside the viewport.`);
  if (found instanceof Element) refuse("NotReady", `${name} is covered by ${describe(found)}.`);
  return { x: found.x, y: found.y, name };
};

/** @type {(point: Point) => string} What is at a point of the viewport. */
export const describeAt = ({ x, y }) => {
  const size = `${innerWidth}x${innerHeight}`;
  if (!inViewport({ x, y })) refuse("Invalid", `That point is outside the viewport (${size}).`);
  return describe(document.elementFromPoint(x, y) ?? document.documentElement);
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
  if (mustBeFree && !inViewport({ x, y })) {
    refuse("NotReady", "The element's frame is outside the viewport.");
  }
  const cover = mustBeFree && obstacle(frame, { x, y });
  if (cover) refuse("NotReady", `The element's frame is covered by ${describe(cover)}.`);
  return { x, y };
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
