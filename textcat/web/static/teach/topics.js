// The list of topics, and adding, renaming and merging them.

import { $, ask, counted, element, examplesOf, findTopics, focusToType, folded, loadTopics, number, reporting, showView, state } from "./shared.js";

const SHOWN = 200;
export const list = (...detail) => dispatchEvent(new CustomEvent("list", { detail }));

export function showTopics() {
  showView("topics");
  draw();
  focusToType($("topic-query"));
}

function draw() {
  const query = $("topic-query").value.trim();
  const topics = query ? findTopics(query) : [...state.topics.values()].sort((a, b) => examplesOf(b.id) - examplesOf(a.id));
  $("topic-rows").replaceChildren(...topics.slice(0, SHOWN).map(row));
  $("topics-more").textContent = topics.length > SHOWN ? `And ${number(topics.length - SHOWN)} more; type to find them.` : "";
}

function row(topic) {
  const { id, name, description, parent } = topic;
  const link = (text, onclick) => element("button", { className: "link", onclick, ariaLabel: `${text}: ${name}` }, text);
  const about = [parent, description].filter(Boolean).join(" · ");
  return element(
    "li",
    {},
    element("span", { className: "what" }, element("bdi", {}, name), about && element("span", { className: "quiet", dir: "auto" }, about)),
    element(
      "span",
      {},
      link(counted(examplesOf(id), "answer"), () => list("answers", id)),
      link("Find examples", () => list("documents", id)),
      link("Recheck answers", () => list("may-need", id)),
      link("Rename", () => rename(topic)),
      link("Merge", () => merge(topic)),
    ),
  );
}

// Resolves with the id of the topic that results, or with nothing if the person cancels.
function dialog(title, button, merging, change) {
  $("dialog-title").textContent = title;
  $("dialog-ok").textContent = button;
  $("dialog-error").textContent = "";
  $("naming").hidden = merging;
  $("merging").hidden = !merging;
  $("topic-dialog").showModal();
  return new Promise((resolve) => {
    let id;
    $("topic-dialog").onclose = () => resolve(id);
    $("dialog-ok").onclick = reporting(async () => {
      id = await ask("topics", change());
      await loadTopics();
      $("topic-dialog").close();
      dispatchEvent(new Event("answered"));
    }, "dialog-error");
  });
}

function naming(name, description, id) {
  [$("topic-name").value, $("topic-description").value] = [name, description];
  return () => ({ id, name: $("topic-name").value, description: $("topic-description").value });
}

export const addTopic = (name) => dialog("Add a topic", "Add", false, naming(name, ""));
const rename = ({ id, name, description }) => dialog(`Rename “${name}”`, "Save", false, naming(name, description, id));

function merge({ id, name }) {
  const others = [...state.topics.values()].filter((topic) => topic.id !== id);
  $("topic-names").replaceChildren(...others.map((topic) => element("option", { value: topic.name })));
  $("merge-into").value = "";
  $("merge-effect").textContent = `Its ${counted(examplesOf(id), "answer")} will have that topic instead. This cannot be undone.`;
  return dialog(`Merge “${name}”`, "Merge", true, () => {
    const typed = $("merge-into").value;
    return { id, into: others.find(({ key }) => key === folded(typed).trim())?.id ?? typed };
  });
}

$("topic-query").addEventListener("input", draw);
$("new-topic").addEventListener("click", async () => {
  const id = await addTopic($("topic-query").value);
  if (id !== undefined && state.status.answers) list("may-need", id);
});
$("dialog-cancel").addEventListener("click", () => $("topic-dialog").close());
$("topic-dialog").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
  event.preventDefault();
  $("dialog-ok").click();
});
addEventListener("topics", () => state.view === "topics" && draw());
addEventListener("examples", () => state.view === "topics" && !$("topic-rows").contains(document.activeElement) && draw());
