// Sends answers. One that the server has not confirmed stays in this browser, as a hash and topics
// with no text, and is sent again when the server is back: by this page, or by the next one.

import { $, Offline, ask, browser } from "./shared.js";

const PREFIX = "textcat-unsent-";
export const undoable = []; // each step lists documents, with what their answers were before

async function send(key, decision) {
  try {
    const before = await ask("answer", decision);
    localStorage.removeItem(key);
    return before;
  } catch (error) {
    // A refused answer is still on the screen, and the person is told.
    if (!(error instanceof Offline)) localStorage.removeItem(key);
    throw error;
  }
}

// Resolves, with the answer that it replaces, once the answer is on the server's disk.
export async function save({ hash, asked }, labels, skipped = false) {
  const decision = { hash, asked: asked || "searched", labels, skipped, by: $("name").value };
  localStorage.setItem(PREFIX + browser, JSON.stringify(decision));
  for (;;) {
    try {
      return { hash, asked: decision.asked, given: labels, ...(await send(PREFIX + browser, decision)) };
    } catch (error) {
      if (!(error instanceof Offline)) throw error;
      $("saved").textContent = "Not saved yet. Trying again…";
      await new Promise((resume) => setTimeout(resume, 1500));
      // The page of a new link may have sent it, and a later answer may have followed.
      if (!localStorage.getItem(PREFIX + browser)) return { hash, asked: decision.asked, given: labels, labels: null, skipped: false };
    }
  }
}

// Returns how many there were. One that is refused waits, as for the start that has its document.
export async function sendLeftOvers() {
  let count = 0;
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
    if (await ask("answer", JSON.parse(localStorage.getItem(key))).catch(() => null)) {
      localStorage.removeItem(key);
      count += 1;
    }
  }
  return count;
}
