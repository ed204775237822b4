// Installed by VibeLink (`vibelink hooks install`), which replaces this file when it is updated.
//
// Keeps OpenCode 2's tools waiting while VibeLink snapshots the files at the start of a turn. The
// TUI reports the turn and a shared service runs the tools, so a file carries the word between them.

import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { LONGEST_WAIT_MS } from "./pane.mjs";

const FOLDER = join(homedir(), ".cache", "vibelink-opencode");
const POLL_MS = 20;

const fileOf = (session) => join(FOLDER, basename(session));

export async function holdUntil(session, settled) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(fileOf(session), "");
  await settled;
  rmSync(fileOf(session), { force: true });
}

/** A file that a crashed TUI left behind is too old to hold anything. */
export async function whileHeld(session) {
  const age = () => Date.now() - statSync(fileOf(session), { throwIfNoEntry: false })?.mtimeMs;
  while (Math.abs(age()) < LONGEST_WAIT_MS) await sleep(POLL_MS);
}
