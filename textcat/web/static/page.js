// Takes a text or a file from the user, and asks the server about it.

import { offerTopics } from "./choices.js";
import { $, counted } from "./dom.js";
import { attempt, call, cancel, forVisitors } from "./requests.js";
import { clearResult, markStale, showResult, summarise } from "./results.js";
import { LONGEST_EDITABLE, close, currentSource, detach, open, showFile, showPartTopics } from "./source.js";

// Of a file's documents, so many are labelled in one request for its list.
const LISTED = { texts: 50, characters: 1_000_000 };

let model = { topics: [] };
let listing = new AbortController();

async function describeModel(ask) {
  model = await ask("page.json");
  $("about").textContent = `${counted(model.topics.length, "topic")}, learned from ${counted(model.documents, "document")}`;
}

async function classify(ask, why = []) {
  const source = currentSource();
  if (source.id && !source.text) return showResult({ ...source, labels: [], topics: [] }, source, model);
  const question = { texts: [source.text.toWellFormed()], highlight: true, why };
  const [answer] = await ask("classify", JSON.stringify(question));
  if (answer.model !== model.checksum) await describeModel(ask); // the server has a new one
  showResult(withLoss(answer, source), source, model, why[0]);
  markStale(currentSource().text !== source.text);
}

// If only part of a file was read, its answer needs review.
function withLoss(answer, { status, reason }) {
  if (status !== "review") return answer;
  return { ...answer, status, reason: [reason, answer.reason].filter(Boolean).join("; ") };
}

async function classifyAfresh(ask, scroll = true) {
  clearResult();
  await classify(ask);
  if (scroll && $("summary").getBoundingClientRect().top > innerHeight * 0.65) $("summary").scrollIntoView();
}

function explain(topic) {
  attempt($("other-row"), async (ask) => {
    try {
      await classify(ask, [topic]);
    } catch (error) {
      if (error.status !== 422) throw error;
      offer();
      throw new Error(`the model has no topic “${topic.slice(0, 80)}”. Choose one below`);
    }
    $("choices").hidden = true;
    $("picked").focus({ preventScroll: true });
    $("picked").parentElement.scrollIntoView({ block: "nearest" });
  });
}

function offer() {
  offerTopics(model.topics, ({ label, name }) => {
    $("other").value = name;
    explain(label);
  });
}

function openDocuments(name, documents) {
  listing.abort();
  showFile(name, documents, (place) => {
    open(documents[place], place);
    attempt($("actions"), (ask) => classifyAfresh(ask, false));
  });
  const first = documents.findIndex(({ text }) => text);
  open(documents[first], first);
  if (documents.length > 1) listTopics(documents, (listing = new AbortController()).signal);
}

async function listTopics(documents, signal) {
  for (let start = 0, end = 0; start < documents.length && !signal.aborted; start = end) {
    let characters = 0;
    while (end < documents.length && end - start < LISTED.texts && characters < LISTED.characters) {
      characters += documents[end++].text.length;
    }
    const some = documents.slice(start, end);
    const question = JSON.stringify({ texts: some.map(({ text }) => text.toWellFormed()), top: 0 });
    const answers = await call("classify", question, signal).catch(() => null);
    if (signal.aborted) return;
    some.forEach((source, place) => {
      const answer = source.text ? answers && withLoss(answers[place], source) : { ...source, topics: [] };
      showPartTopics(start + place, answer ? summarise(answer) : "No answer came; pick it to try again");
    });
  }
}

// A file with no text changes nothing on the page, so nothing that was typed is lost.
function upload(files) {
  attempt($("actions"), async (ask) => {
    if (files.length > 1) throw new Error("drop one file at a time, or a ZIP archive of them");
    const form = new FormData();
    form.append("file", files[0]);
    const documents = await ask("extract", form);
    if (!documents.some(({ text }) => text)) {
      throw new Error(`${files[0].name} was not read, since ${forVisitors(documents[0]?.reason ?? "it is empty")}`);
    }
    openDocuments(files[0].name, documents);
    await classifyAfresh(ask, documents.length === 1);
  });
}

$("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt($("actions"), classifyAfresh);
});
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("ask").requestSubmit();
});
// A long text is caught before the box has to lay it out.
$("text").addEventListener("beforeinput", (event) => {
  if (!(event.data?.length > LONGEST_EDITABLE)) return;
  event.preventDefault();
  const { value, selectionStart, selectionEnd } = $("text");
  openDocuments("Pasted text", [{ text: value.slice(0, selectionStart) + event.data + value.slice(selectionEnd) }]);
  markStale(true);
});
$("text").addEventListener("input", () => {
  detach();
  markStale(true);
});
$("close").addEventListener("click", () => {
  listing.abort();
  cancel();
  close();
  clearResult();
  $("text").focus();
});
$("cancel").addEventListener("click", cancel);
$("why").addEventListener("submit", (event) => {
  event.preventDefault();
  if ($("other").value.trim()) explain($("other").value.trim());
  else $("other").focus();
});
for (const type of ["focus", "input"]) {
  $("other").addEventListener(type, () => {
    offer();
    $("choices").scrollIntoView({ block: "nearest" });
  });
}
$("choose").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", () => {
  if ($("file").files.length) upload([...$("file").files]);
  $("file").value = ""; // so that the same file can be chosen again
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") upload([...event.dataTransfer.files]);
  });
}

attempt($("actions"), describeModel);
