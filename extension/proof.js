// The secret that this extension and VibeLink prove to each other, without ever sending it.

import { BUILD } from "./build.js";

/** @typedef {{port: number, secret: string, source: "file" | "code"}} Address */

const encoder = new TextEncoder();

/**
 * Where to dial, and with what secret. It is read afresh for each dial, since VibeLink writes a new
 * file whenever it starts and removes it when it stops.
 * @returns {Promise<Address | null>}
 */
export async function findAddress() {
  if (BUILD.storePort !== null) {
    const { code } = await chrome.storage.local.get("code");
    const secret = typeof code === "string" ? code.toLowerCase().replace(/[^0-9a-f]/g, "") : "";
    return secret ? { port: BUILD.storePort, secret, source: "code" } : null;
  }
  try {
    const response = await fetch(chrome.runtime.getURL("bridge.json"), { cache: "no-store" });
    const { port, secret } = await response.json();
    return Number.isInteger(port) && secret ? { port, secret, source: "file" } : null;
  } catch {
    return null;
  }
}

/** One exchange of proofs. The port is part of each, so they cannot be relayed from another. */
export class Exchange {
  nonce = toHex(crypto.getRandomValues(new Uint8Array(32)));

  /** @param {Address} address */
  constructor(address) {
    this.address = address;
  }

  /**
   * Our proof, or null if the server's is wrong.
   * @param {string} serverNonce
   * @param {string} serverProof
   */
  async answer(serverNonce, serverProof) {
    const { port, secret } = this.address;
    const algorithm = { name: "HMAC", hash: "SHA-256" };
    const key = await crypto.subtle.importKey("raw", encoder.encode(secret), algorithm, false, [
      "sign",
      "verify",
    ]);
    const claim = (/** @type {string} */ role) =>
      encoder.encode([role, port, chrome.runtime.id, this.nonce, serverNonce].join("\n"));
    if (!(await crypto.subtle.verify("HMAC", key, fromHex(serverProof), claim("server")))) {
      return null;
    }
    return toHex(new Uint8Array(await crypto.subtle.sign("HMAC", key, claim("extension"))));
  }
}

/** @param {Uint8Array} bytes */
function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {string} text */
function fromHex(text) {
  return Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}
