// What there is to classify: the text in the box, or a document that was opened over it.

import { $, counted, element } from "./dom.js";

// A text box with more than this makes the browser crawl.
export const LONGEST_EDITABLE = 50_000;
const HEADLINE = 200;

let opened = null; // the document that stands in the box, until the user types there
let draft = null; // what the user had typed before that

export function currentSource() {
  return opened ?? { text: $("text").value };
}

// Shows the bar that names a file, and its list if it has several documents.
export function showFile(name, documents, pick) {
  const size = documents.length > 1 ? counted(documents.length, "document") : counted(documents[0].text.length, "character");
  $("file-name").textContent = name;
  $("file-size").textContent = size;
  $("parts").replaceChildren(...(documents.length > 1 ? documents.map((one, place) => partRow(one, place, pick)) : []));
  $("parts").hidden = documents.length < 2;
  $("opened").hidden = false;
  $("parts").scrollTop = 0;
}

export function showPartTopics(place, words) {
  $("parts").children[place].querySelector(".part-topics").textContent = words;
}

export function open(source, place) {
  draft ??= $("text").value;
  opened = source;
  const fits = source.text.length <= LONGEST_EDITABLE;
  $("text").value = fits ? source.text : "";
  $("text").placeholder = fits ? "" : "This text is too long to edit here, but all of it is classified. Type or paste to replace it.";
  const radio = $("parts").children[place]?.querySelector("input");
  if (radio) radio.checked = true;
}

// The user has typed: the box holds their own text again. A list stays, to pick from.
export function detach() {
  if (!opened) return;
  opened = draft = null;
  $("text").placeholder = "";
  for (const radio of $("parts").querySelectorAll(":checked")) radio.checked = false;
  $("opened").hidden = $("parts").hidden;
}

export function close() {
  if (draft !== null) $("text").value = draft;
  detach();
  $("opened").hidden = true;
}

function partRow(source, place, pick) {
  const radio = Object.assign(element("input", ""), { type: "radio", name: "part" });
  radio.addEventListener("change", () => pick(place));
  const headline = source.text.trimStart().slice(0, HEADLINE).split("\n")[0];
  const part = source.id.slice(source.id.indexOf("#", $("file-name").textContent.length) + 1);
  const title = element("span", "part-title", element("bdi", "quiet", part), " ", element("bdi", "", headline));
  return element("label", "part", radio, title, element("span", "part-topics quiet"));
}
