// Talks to the server, one job at a time, and says so when that takes long.

import { $ } from "./dom.js";

const NOTICE_SECONDS = 1;
// A file may need OCR.
const PATIENCE_SECONDS = { text: 30, file: 120, perMegabyte: 10 };

let latest = new AbortController();

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail ?? `the server answered with status ${status}`);
    this.status = status;
  }
}

export async function call(path, body, signal) {
  const megabytes = Math.floor((body?.length ?? 0) / 1e6);
  const seconds = body instanceof FormData ? PATIENCE_SECONDS.file : PATIENCE_SECONDS.text + megabytes * PATIENCE_SECONDS.perMegabyte;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * seconds);
  try {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      body,
      signal: signal ? AbortSignal.any([signal, late.signal]) : late.signal,
    });
    if (response.ok) return await response.json();
    throw new Refusal(response.status, (await response.json().catch(() => ({}))).detail);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Error(
      late.signal.aborted
        ? `the server gave no answer in ${seconds} seconds; try again, or with less text`
        : "the server does not answer; try again in a moment",
    );
  } finally {
    clearTimeout(timer);
  }
}

// Runs `work` in place of any that is unfinished, so that a late answer never replaces a newer one.
// Its progress, and any failure, are shown after `place`: beside the button that was pressed.
export async function attempt(place, work) {
  cancel();
  const { signal } = (latest = new AbortController());
  place.after($("feedback"));
  document.body.classList.add("busy");
  const notice = setTimeout(() => signal.aborted || reveal($("waiting")), 1000 * NOTICE_SECONDS);
  try {
    await work((path, body) => call(path, body, signal));
  } catch (error) {
    if (!signal.aborted) {
      $("error").textContent = `That did not work: ${forVisitors(error.message)}.`;
      reveal($("error"));
    }
  }
  clearTimeout(notice);
  if (!signal.aborted) rest();
}

export function cancel() {
  latest.abort();
  $("error").textContent = "";
  rest();
}

// A message without its advice to run a command, which a visitor cannot follow.
export function forVisitors(message) {
  const [cause, ...more] = message.split("; ");
  return [cause, ...more.filter((clause) => !/`textcat|(^|\s)--[a-z]/.test(clause))].join("; ");
}

function rest() {
  $("waiting").hidden = true;
  document.body.classList.remove("busy");
}

function reveal(element) {
  element.hidden = false;
  element.scrollIntoView({ block: "nearest" });
}
