// One document and its topics: the part of the page that a person works in.

import { save, undoable } from "./saving.js";
import { $, ask, browser, element, examplesOf, findTopics, focusToType, folded, nameOf, percent, reporting, showView, state } from "./shared.js";
import { addTopic } from "./topics.js";

const KEYS = 9, MATCHES = 12, CHIPS = 40, SHORT_TEXT = 300;
const ASKED = {
  random: ["Random question", "It shows no suggestion, so that your answer measures the model fairly"],
  chosen: ["Chosen to teach the model", "It is unsure of this document, or has no example of its topic"],
  searched: ["From your search", ""],
};

const wide = matchMedia("(width > 46rem)");
let question = null, ticked = new Set(), suggested = new Set(), listed = [], matches = [], active = 0;
let busy = false;
let goBack = null; // to the list that the document was opened from
let added = null; // a topic that was added for this document

// Keys that are pressed while a document is on its way must not answer it unseen.
const alone = (action) => reporting(async (...given) => {
  if (busy) return;
  busy = true;
  try {
    await action(...given);
  } finally {
    busy = false;
  }
});

async function next() {
  goBack = null;
  show(await ask("next", { browser, only_random: $("only-random").checked }));
}
export const showNext = alone(next);

export const openDocument = alone(async (hash, back) => {
  const found = await ask("document", { browser, hash });
  goBack = back;
  show(found);
});

function show(found, labels = found?.labels) {
  question = found;
  if (!found) {
    showView("done", "ask");
    return $("done-undo").focus();
  }
  suggested = new Set(labels ? [] : found.suggestions.filter((one) => one.ticked).map((one) => one.id));
  ticked = new Set(labels ?? suggested);
  // With few topics, each keeps its key.
  const first = state.topics.size <= KEYS ? [...state.topics.keys()] : [];
  listed = [...new Set([...first, ...ticked, ...found.suggestions.map((one) => one.id)])];

  const [title, why] = found.labels ? [`Answered${found.by && ` by ${found.by}`}`, ""] : ASKED[found.asked];
  Object.assign($("asked"), { textContent: title, title: why, className: `badge ${found.labels ? "" : found.asked}` });
  Object.assign($("document-id"), { textContent: /^\d+$/.test(found.id) ? `No. ${found.id}` : found.id, title: found.id });
  $("text").classList.toggle("short", found.pieces.reduce((sum, [text]) => sum + text.length, 0) < SHORT_TEXT);
  $("cut").hidden = !found.cut;
  $("skip-text").textContent = goBack ? "Back" : "Skip";
  $("filter").value = "";
  showView("ask");
  draw();
  $("text").scrollTop = $("choices").scrollTop = 0;
  focusToType($("filter"));
}

function draw() {
  const query = $("filter").value.replace(/^\//, "").trim();
  const focused = document.activeElement.closest("#ask") && document.activeElement.dataset.id;
  const inPalette = document.activeElement.closest("#others");
  matches = query ? findTopics(query).slice(0, MATCHES).map(({ id }) => id) : [];
  if (query && !matches.some((id) => state.topics.get(id).key === folded(query))) matches.push(null);
  active = Math.min(active, Math.max(matches.length - 1, 0));
  const rows = query ? matches.map((id) => (id === null ? adding(query) : option(id))) : listed.map((id, place) => option(id, place + 1));
  if (query) rows[active].classList.add("active");
  $("options").replaceChildren(...rows);
  if (query) rows[active].scrollIntoView({ block: "nearest" });

  $("unaided").hidden = Boolean(query) || question.asked !== "random" || Boolean(question.labels);
  let others = state.topics.size <= KEYS ? [] : [...state.topics.values()].filter(({ heading }) => !heading);
  const all = others.length;
  if (all > CHIPS) {
    const commonest = new Set(others.filter(({ id }) => examplesOf(id)).sort((a, b) => examplesOf(b.id) - examplesOf(a.id)).slice(0, CHIPS / 2));
    others = others.filter((topic) => commonest.has(topic));
  }
  $("others").replaceChildren(...others.map(chip));
  $("others-title").textContent = !state.topics.size ? "There are no topics yet. Type a name to add the first."
    : all > CHIPS ? `${others.length ? "Most used. " : ""}Type to search all ${all.toLocaleString("en")} topics.` : all ? "All topics" : "";
  $("palette").hidden = !$("others-title").textContent || (Boolean(query) && !wide.matches);
  if (focused) [...$(inPalette ? "others" : "options").querySelectorAll("[data-id]")].find(({ dataset }) => dataset.id === focused)?.focus();

  $("accept-text").textContent = ticked.size ? `Save ${[...ticked].map(nameOf).join(", ")}` : suggestsNone() ? "Save with no topic" : "Tick its topics";
  $("accept").disabled = !ticked.size && !suggestsNone();
  $("undo").disabled = !undoable.length;
  markEvidence();
}

// Enter on a blank question is more often a slip than an answer.
const suggestsNone = () => question.labels?.length === 0 || (!question.labels && question.suggestions.length > 0 && !question.suggestions.some((one) => one.ticked));

function option(id, key) {
  const topic = state.topics.get(id), score = question.suggestions.find((one) => one.id === id)?.score;
  const box = element("input", { type: "checkbox", checked: ticked.has(id), onchange: () => toggle(id) });
  const about = topic?.description || (key ? "" : topic?.parent);
  box.dataset.id = id;
  return element(
    "label",
    { className: "option", title: topic?.description ?? "", onmouseenter: () => markEvidence(id), onmouseleave: () => markEvidence() },
    box,
    element("span", { className: "what" }, element("bdi", {}, nameOf(id)), about && element("small", { dir: "auto" }, about)),
    score >= 0.005 && element("span", { className: "quiet" }, percent(score)),
    key <= KEYS && element("kbd", {}, String(key)),
  );
}

function adding(name) {
  return element("div", { className: "option" }, element("button", { className: "link", onclick: () => add(name) }, "Add the topic “", element("bdi", {}, name), "”…"));
}

function chip({ id, name, description }) {
  const made = element("button", { title: description, onclick: () => toggle(id) }, element("bdi", {}, name));
  made.setAttribute("aria-pressed", ticked.has(id));
  made.dataset.id = id;
  return made;
}

function markEvidence(only) {
  const shown = question.suggestions.filter(({ id }) => (only ? id === only : ticked.has(id)));
  const strength = (word) => Math.max(0, ...shown.map(({ evidence }) => (Object.hasOwn(evidence, word) ? evidence[word] : 0)));
  $("text").replaceChildren(...question.pieces.map(([text, word]) => {
    if (!word || strength(word) < 0.1) return text;
    const mark = element("mark", {}, text);
    mark.style.setProperty("--strength", strength(word));
    return mark;
  }));
}

function toggle(id) {
  if (busy) return draw();
  // Where no document has had two topics, another choice takes the suggestion's place.
  if (!ticked.has(id) && state.status.one_each) suggested.forEach((one) => ticked.delete(one));
  const confirms = $("filter").value && ticked.has(id); // whoever types a topic's name wants it
  if (confirms || !ticked.delete(id)) ticked.add(id);
  suggested.delete(id);
  // On a phone the chips are under the list, and must not move away from the finger.
  const hasChip = !wide.matches && [...$("others").children].some(({ dataset }) => dataset.id === id);
  if (!listed.includes(id) && !hasChip) listed.push(id);
  $("filter").value = "";
  draw();
  if (!document.activeElement.matches(":focus-visible")) focusToType($("filter"));
}

async function add(name) {
  const id = await addTopic(name);
  if (id !== undefined) toggle((added = id));
  focusToType($("filter"));
}

async function decide(labels, skipped = false) {
  $("saved").textContent = "Saving…";
  try {
    undoable.push([await save(question, labels, skipped)]);
  } catch (error) {
    $("saved").textContent = "Not saved.";
    throw error;
  }
  $("saved").textContent = skipped ? "Skipped." : `Saved: ${labels.map(nameOf).join(", ") || "no topic"}`;
  dispatchEvent(new Event("answered"));
  if (added !== null && state.status.answers) dispatchEvent(new CustomEvent("added", { detail: added }));
  else if (goBack) goBack({ ...question, labels, skipped, by: $("name").value || state.status.user });
  else await next();
  added = null;
}

const accept = alone(() => !$("accept").disabled && decide([...ticked]));
const none = alone(() => decide([]));
const skip = alone(() => (goBack ? goBack() : decide(null, true)));
const undo = alone(async () => {
  const step = undoable.at(-1);
  if (!step) return;
  for (const before of step) await save(before, before.labels, before.skipped);
  undoable.pop();
  goBack = null;
  const [{ hash, asked, given, labels }] = step;
  $("saved").textContent = step.length > 1 ? `Took back ${step.length} changes.` : "Took back the last answer.";
  dispatchEvent(new Event("answered"));
  if (step.length > 1) return next();
  const found = await ask("document", { browser, hash, asked });
  if (labels || asked === "searched") goBack = () => setTimeout(showNext);
  show(found, labels ?? given?.filter((id) => state.topics.has(id)));
});

// Letters always search, so a topic's name can be typed at once. Other keys act while none is.
function onKey(event) {
  const { key, target } = event, filter = $("filter");
  const elsewhere = target !== filter && target.matches("input:not([type=checkbox]), select, dialog *");
  if (elsewhere || event.isComposing || event.altKey) return;
  const isUndo = !filter.value && ((event.ctrlKey || event.metaKey) ? key === "z" : key === "ArrowLeft");
  let action = isUndo && ["ask", "done"].includes(state.view) && undo;
  if (!action && (state.view !== "ask" || event.ctrlKey || event.metaKey)) return;
  if (key === "Enter" && target.matches("button") && !target.closest("#others")) return;
  const move = (step) => () => {
    active = (active + step + matches.length) % matches.length;
    draw();
  };
  const scroll = (step) => () => $("text").scrollBy(0, step);
  const clear = () => {
    if (filter.value) filter.value = "";
    else if (goBack) return skip();
    else ticked.clear();
    draw();
  };
  // On a French keyboard the digits' keys give other signs without Shift.
  const digit = /^\d$/.test(key) ? key : /^[&"'(_-]$/.test(key) && !event.shiftKey && event.code.match(/^Digit(\d)$/)?.[1];
  if (matches.length) {
    const pick = () => (matches[active] === null ? add(filter.value.replace(/^\//, "").trim()) : toggle(matches[active]));
    action ||= { Enter: pick, ArrowDown: move(1), ArrowUp: move(-1), Escape: clear }[key];
  } else if (digit && !filter.value) {
    action ||= digit === "0" ? none : () => listed[digit - 1] !== undefined && toggle(listed[digit - 1]);
  } else {
    action ||= { Enter: accept, ArrowRight: skip, Escape: clear, ArrowDown: scroll(120), ArrowUp: scroll(-120) }[key];
  }
  if (action) {
    event.preventDefault();
    if (!event.repeat || /^Arrow(Up|Down)$/.test(key)) action();
  } else if (key.length === 1 && key !== " ") {
    filter.focus();
  }
}

// With room for it, all the topics stand under the document, each always in the same place.
const placePalette = () => $(wide.matches ? "document" : "choices").append($("palette"));
placePalette();
wide.addEventListener("change", placePalette);
addEventListener("keydown", onKey);
addEventListener("topics", () => {
  if (!question) return;
  listed = listed.filter((id) => state.topics.has(id) || ticked.has(id));
  draw();
});
$("filter").addEventListener("input", () => {
  active = 0;
  draw();
});
for (const [id, action] of Object.entries({ accept, none, skip, undo, "done-undo": undo, again: showNext })) {
  $(id).addEventListener("click", () => action());
}
