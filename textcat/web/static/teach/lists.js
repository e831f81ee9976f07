// Lists of documents: a search of the pile, past answers, and those that may need a new topic.

import { openDocument, showNext } from "./question.js";
import { save, undoable } from "./saving.js";
import { $, ask, counted, element, focusToType, nameOf, reporting, showView } from "./shared.js";

const WORDING = {
  documents: (name) => name
    ? [`Examples of “${name}”`, "The open documents most like it come first, or search by words. Tick those that have it."]
    : ["Search the documents", "Open one to answer it. To find examples of a rare topic, you can also start from Topics."],
  answers: (name) => [name ? `Answers with “${name}”` : "Past answers", "The newest come first. Open one to change it."],
  "may-need": (name) => [`Earlier answers that may need “${name}”`, "The likeliest come first. Tick those that have it."],
};

let among, topic, rows = [], picked = new Set(), latest = 0, timer;

export const showList = reporting(async (kind, id = null) => {
  [among, topic, rows, picked] = [kind, id, [], new Set()];
  [$("list-title").textContent, $("list-help").textContent] = WORDING[kind](id !== null && nameOf(id));
  Object.assign($("query"), { value: "", hidden: kind === "may-need", placeholder: kind === "answers" ? "Words, a topic, a person, or skipped" : 'Words, or a "phrase"' });
  reveal();
  draw(false);
  scrollTo(0, 0);
  focusToType($("query"));
  await load(0);
  if (kind === "may-need") ($("rows").querySelector("input") ?? $("bulk-done")).focus();
});

const reveal = () => showView("list", among === "may-need" ? "answers" : among);
const canTick = () => topic !== null && among !== "answers";

async function load(skip) {
  const own = ++latest;
  $("found").textContent = "Looking…";
  const found = await ask("search", { among, topic, skip, query: $("query").value });
  if (own !== latest) return;
  rows = [...rows.slice(0, skip), ...found.rows];
  $("found").textContent = !rows.length ? "Nothing found." : `${found.more ? "The first " : ""}${counted(rows.length, "document")}`;
  draw(found.more);
}

function draw(more = !$("more").hidden) {
  $("rows").replaceChildren(...rows.map(row));
  $("more").hidden = !more;
  drawButtons();
}

function drawButtons() {
  const chosen = rows.filter(({ hash }) => picked.has(hash));
  $("bulk").hidden = !canTick();
  Object.assign($("bulk-add"), { disabled: !chosen.length, textContent: `Add it to ${counted(chosen.length, "document")}` });
  Object.assign($("bulk-replace"), { hidden: !chosen.some(({ labels }) => labels?.length), textContent: "Make it their only topic" });
}

function row(one, place) {
  const { hash, id, text, labels, by, at, skipped } = one;
  const tick = ({ target }) => {
    picked[target.checked ? "add" : "delete"](hash);
    drawButtons();
  };
  const has = labels?.includes(topic);
  const box = canTick() && element("input", { type: "checkbox", checked: has || picked.has(hash), disabled: has, onchange: tick, ariaLabel: text.slice(0, 80) });
  const back = (changed) => {
    if (changed) Object.assign(one, { labels: changed.labels, by: changed.by, at: "", skipped: false });
    reveal();
    draw();
    $("rows").querySelectorAll(".open")[Math.min(place + Boolean(changed), rows.length - 1)].focus();
  };
  const names = labels ? (labels.length ? labels.map(nameOf) : ["no topic"]) : skipped ? ["skipped"] : [];
  const when = Date.parse(at) ? new Date(at).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" }) : "";
  const facts = [id, ...(names.length ? [by, when] : [])].filter(Boolean).join(" · ");
  const open = element(
    "button",
    { className: "open", onclick: () => openDocument(hash, back) },
    element("span", {}, text),
    element("span", { className: "quiet" }, ...names.map((name) => element("bdi", { className: "label" }, name)), element("bdi", {}, facts)),
  );
  return element("li", {}, box && element("label", {}, box), open);
}

const give = (alone) => reporting(async () => {
  const step = [];
  $("bulk").inert = true;
  try {
    for (const one of rows.filter(({ hash }) => picked.has(hash))) {
      const labels = [...((!alone && one.labels) || []), topic];
      step.push(await save({ hash: one.hash }, labels));
      Object.assign(one, { labels, skipped: false });
      picked.delete(one.hash);
    }
  } finally {
    if (step.length) undoable.push(step);
    $("found").textContent = `Saved ${counted(step.length, "answer")}.`;
    $("bulk").inert = false;
    draw();
    $("bulk-done").focus();
    dispatchEvent(new Event("answered"));
  }
});

$("query").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(reporting(() => load(0)), 200);
});
$("list").addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !$("query").value) return showNext();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const stops = [$("query"), ...$("rows").querySelectorAll(event.target.matches(".open") || !canTick() ? ".open" : "input:enabled")];
  stops[stops.indexOf(event.target) + step]?.focus();
  event.preventDefault();
});
$("more").addEventListener("click", reporting(() => load(rows.length)));
$("bulk-add").addEventListener("click", give(false));
$("bulk-replace").addEventListener("click", give(true));
$("bulk-done").addEventListener("click", () => showNext());
addEventListener("added", ({ detail }) => showList("may-need", detail));
addEventListener("list", ({ detail }) => showList(...detail));
