// The one WebSocket to VibeLink. Until the server has proved itself, nothing it sends is obeyed and
// nothing about the browser's tabs is sent to it.

import { BUILD } from "./build.js";
import { FEATURES, perform } from "./operations.js";
import { Exchange, findAddress } from "./proof.js";
import { restored, state, update } from "./state.js";
import { detachAll } from "./tabs.js";

const RETRY_MS = 1000;
const RETRY_AFTER_FAILURE_MS = 3000;
const HANDSHAKE_MS = 10_000;
// Chrome counts text frames as activity, but not the protocol's own pings.
const KEEPALIVE_MS = 20_000;
const DEFAULT_MAX_REPLY = 4 * 1024 * 1024;
const WRONG_SECRET =
  BUILD.storePort === null
    ? "The program on VibeLink's port could not prove that it is VibeLink."
    : "The pairing code is wrong, or the program on VibeLink's port is not VibeLink.";

/** @type {WebSocket | null} The socket, once its server is proven. */
let trusted = null;
let busy = false;
let run = "";
/** @type {ReturnType<typeof setTimeout> | undefined} */
let retry;

/** Connect unless already connected, and keep trying. Safe to call at any time. */
export async function dial() {
  if (busy) return;
  busy = true;
  clearTimeout(retry);
  let delay = RETRY_MS;
  try {
    await restored;
    run ||= await nameThisRun();
    const address = await findAddress();
    if (address === null) {
      update({ connection: BUILD.storePort === null ? "waiting" : "needsCode", detail: "" });
    } else {
      const refusal = await converse(address);
      if (state.connection !== "connected") delay = RETRY_AFTER_FAILURE_MS;
      update({ connection: refusal ? "refused" : "waiting", detail: refusal });
      await detachAll();
    }
  } finally {
    busy = false;
    retry = setTimeout(dial, delay);
  }
}

/**
 * Tell VibeLink something, if it is there.
 * @param {object} frame
 */
export function post(frame) {
  trusted?.send(encode(frame));
}

/**
 * Run one connection to its end.
 * @param {import("./proof.js").Address} address
 * @returns {Promise<string>} Why it was refused, by either side; empty if it simply ended.
 */
function converse(address) {
  const socket = new WebSocket(`ws://127.0.0.1:${address.port}`);
  const exchange = new Exchange(address);
  const deadline = setTimeout(() => socket.close(), HANDSHAKE_MS);
  const keepalive = setInterval(() => post({ type: "keepalive" }), KEEPALIVE_MS);
  let proven = false;
  let refusal = "";

  /** @param {any} frame */
  async function shakeHands(frame) {
    if (proven && frame?.type === "welcome") {
      clearTimeout(deadline);
      trusted = socket;
      update({ connection: "connected", detail: `127.0.0.1:${address.port}` });
      if (state.paused) post({ type: "paused", paused: true, by: "popup" });
      return;
    }
    const proof =
      frame?.type === "challenge" && (await exchange.answer(`${frame.nonce}`, `${frame.proof}`));
    if (proof) {
      proven = true;
      socket.send(encode({ type: "proof", proof }));
    } else {
      refusal = WRONG_SECRET;
      socket.close(4401, "wrong secret");
    }
  }

  socket.onopen = () => socket.send(encode(hello(exchange)));
  socket.onmessage = ({ data }) => {
    const frame = decode(data);
    if (trusted !== socket) shakeHands(frame);
    else if (frame) answer(socket, frame);
  };
  return new Promise((resolve) => {
    socket.onclose = ({ code, reason }) => {
      clearTimeout(deadline);
      clearInterval(keepalive);
      trusted = null;
      resolve(refusal || (code >= 4000 ? reason : ""));
    };
  });
}

/** Tab ids hold until Chrome exits, and so does session storage. */
async function nameThisRun() {
  const { run: stored } = await chrome.storage.session.get("run");
  const name = typeof stored === "string" ? stored : crypto.randomUUID();
  await chrome.storage.session.set({ run: name });
  return name;
}

/** @param {Exchange} exchange */
function hello({ nonce, address }) {
  return {
    type: "hello",
    browser: navigator.userAgent.match(/Chrome\/\d+/)?.[0].replace("/", " ") ?? "Chrome",
    extensionVersion: chrome.runtime.getManifest().version,
    userAgent: navigator.userAgent,
    build: BUILD.id,
    run,
    features: FEATURES,
    paused: state.paused,
    nonce,
    secret: address.source,
  };
}

/**
 * @param {WebSocket} socket
 * @param {import("./operations.js").Request} request
 */
async function answer(socket, request) {
  const { id, maxBytes = DEFAULT_MAX_REPLY } = request;
  let reply;
  try {
    reply = encode({ type: "result", id, ok: true, result: (await perform(request)) ?? {} });
    if (reply.length > maxBytes) throw new Error(`Reply too large: ${reply.length}`);
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    reply = encode({ type: "result", id, ok: false, error: message });
  }
  if (socket.readyState === WebSocket.OPEN) socket.send(reply);
}

/** @param {object} frame */
function encode(frame) {
  return JSON.stringify({ v: 1, ...frame });
}

/** @param {string} text */
function decode(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
