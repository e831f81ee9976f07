// Takes a text or a file from the user, and asks the server about it.

import { $, clearResult, showResult } from "./results.js";

// A text box with more than this makes the browser crawl.
const LONGEST_EDITABLE = 200_000;

let documents = []; // of the last file
let shown = null; // the document whose result is on the page
let latest = new AbortController();

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("the server does not answer; is textcat serve still running?");
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `the server answered with status ${response.status}`);
}

// Runs `work` in place of any that is unfinished, so that a late answer never replaces a newer one.
async function attempt(work) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  $("error").textContent = "";
  document.body.classList.add("busy");
  try {
    await work((path, body) => call(path, { method: "POST", body, signal }));
  } catch (error) {
    if (!signal.aborted) $("error").textContent = `That did not work: ${error.message}`;
  }
  if (!signal.aborted) document.body.classList.remove("busy");
}

async function classify(post, source, why = []) {
  const question = { texts: [source.text.toWellFormed()], highlight: true, why };
  const [answer] = await post("classify", JSON.stringify(question));
  if (source.status === "review") {
    // Only part of the file was read.
    answer.reason = [source.reason, answer.reason].filter(Boolean).join("; ");
    answer.status = "review";
  }
  shown = source;
  showResult(answer, source, why[0]);
}

async function open(post, source) {
  const editable = source.text.length <= LONGEST_EDITABLE;
  $("text").value = editable ? source.text : "";
  if (source.text) await classify(post, source);
  else showResult({ ...source, labels: [], topics: [] }, source);
}

function upload(files) {
  attempt(async (post) => {
    clearResult();
    $("parts").hidden = true;
    if (files.length > 1) throw new Error("drop one file at a time; textcat label takes many");
    const form = new FormData();
    form.append("file", files[0]);
    documents = await post("extract", form);
    $("parts").replaceChildren(...documents.map(({ id }) => new Option(id)));
    $("parts").hidden = documents.length < 2;
    await open(post, documents[0]);
  });
}

$("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  clearResult();
  $("parts").hidden = true;
  attempt((post) => classify(post, { text: $("text").value }));
});
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("ask").requestSubmit();
});
$("why").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt((post) => classify(post, shown, [$("other").value]));
});
$("parts").addEventListener("change", () => {
  clearResult();
  attempt((post) => open(post, documents[$("parts").selectedIndex]));
});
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

const model = await call("model");
const labels = Object.keys(model.labels);
const count = (number) => number.toLocaleString("en");
$("about").textContent = `${count(labels.length)} topics, learned from ${count(model.documents)} documents`;
for (const label of labels) $("labels").append(new Option("", model.names[label] ?? label));
