// Starts the page, switches its views, and keeps its figures up to date.

import { showList } from "./lists.js";
import { showProgress } from "./progress.js";
import { showNext } from "./question.js";
import { sendLeftOvers } from "./saving.js";
import { $, Offline, ask, browser, counted, loadTopics, state } from "./shared.js";
import { showTopics } from "./topics.js";

const VIEWS = { ask: showNext, documents: () => showList("documents"), answers: () => showList("answers"), topics: showTopics };
let started = false, wasOffline = false;

async function refresh() {
  try {
    if (!started) {
      const count = await sendLeftOvers();
      if (count) $("saved").textContent = `Saved ${counted(count, "answer")} that had been waiting.`;
    }
    const before = JSON.stringify(state.status?.examples);
    state.status = await ask("status", { browser });
    state.examples = new Map(Object.entries(state.status.examples));
    if (wasOffline || state.status.topics_version !== state.topicsVersion) await loadTopics();
    if (before !== JSON.stringify(state.status.examples)) dispatchEvent(new Event("examples"));
    $("name").placeholder = state.status.user;
    showProgress();
    if (!started || wasOffline && state.view === "ask" && $("saved").textContent.startsWith("Saved")) await showNext();
    [started, wasOffline] = [true, false];
  } catch (error) {
    if (!(error instanceof Offline)) throw error;
    wasOffline = true;
  }
}

const tabs = [...document.querySelectorAll("nav button")];
for (const tab of tabs) tab.addEventListener("click", () => VIEWS[tab.dataset.view]());
addEventListener("keydown", (event) => {
  const tab = event.altKey && !event.ctrlKey && tabs[event.code.match(/^Digit(\d)$/)?.[1] - 1];
  if (!tab) return;
  event.preventDefault();
  tab.click();
});
addEventListener("answered", refresh);
addEventListener("pagehide", () => navigator.sendBeacon(`leave?browser=${browser}`));
$("name").value = localStorage.getItem("textcat-name") ?? "";
$("name").addEventListener("input", () => localStorage.setItem("textcat-name", $("name").value));

// The cookie lets this browser in from now on, so the token need not stay on the screen.
history.replaceState(null, "", location.pathname);
for (;;) {
  await refresh().catch(reportError);
  await new Promise((resume) => setTimeout(resume, 2000));
}
