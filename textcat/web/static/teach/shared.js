// What the page's parts share: the server, the topics, and the views.
// Whatever a person or a document wrote goes in as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);
export const state = { view: "ask", status: null, topics: new Map(), topicsVersion: null };
export const browser = crypto.getRandomValues(new Uint32Array(2)).join("-");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const nameOf = (id) => state.topics.get(id)?.name ?? id;
export const examplesOf = (id) => state.examples?.get(id) ?? 0;
export const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[\s_]+/g, " ");

export class Offline extends Error {}

// Throws Offline if the server is gone, or was started again and so has another token.
export async function request(path, body) {
  const options = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const signal = ["status", "answer", "next"].includes(path) ? AbortSignal.timeout(15_000) : null;
  const response = await fetch(path, { ...options, signal }).catch(() => null);
  const isCut = !response || response.status === 401;
  $("offline").textContent = !isCut ? "" : response
    ? "textcat was started again. Open the new link that it printed; nothing is lost."
    : "The server cannot be reached. Start textcat teach again and open its link. Saved answers are safe, and this browser keeps the one you just gave.";
  if (isCut) throw new Offline();
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ detail: "the server failed; see its terminal" }));
  throw new Error(refusal.detail);
}

export const ask = async (path, body) => (await request(path, body)).json();
export const sentence = (text) => text && `${text[0].toUpperCase()}${text.slice(1)}.`;

// For event handlers: a refusal is shown, and the next action clears it.
export const reporting = (action, place = "error") => async (...given) => {
  $(place).textContent = "";
  try {
    return await action(...given);
  } catch (error) {
    if (!(error instanceof Offline)) $(place).textContent = sentence(error.message);
  }
};

export async function loadTopics() {
  const { version, topics } = await ask("topics");
  const order = new Intl.Collator(undefined, { numeric: true });
  topics.sort((a, b) => order.compare(a.name, b.name));
  for (const topic of topics) {
    topic.key = folded(topic.name);
    topic.words = folded([topic.name, topic.id.includes("://") ? "" : topic.id, ...topic.synonyms, topic.description].join(" "));
  }
  state.topics = new Map(topics.map((topic) => [topic.id, topic]));
  state.topicsVersion = version;
  dispatchEvent(new Event("topics"));
}

// Best first: the name itself, its start, the start of a word in it, a part, then other words.
export function findTopics(query) {
  const whole = folded(query).trim();
  const terms = whole.split(" ");
  const rank = ({ key }) =>
    [key === whole, key.startsWith(whole), key.includes(` ${whole}`), terms.every((term) => key.includes(term)), true].indexOf(true);
  return [...state.topics.values()]
    .filter(({ words }) => terms.every((term) => words.includes(term)))
    .map((topic) => ({ topic, rank: rank(topic) }))
    .sort((a, b) => a.rank - b.rank || examplesOf(b.topic.id) - examplesOf(a.topic.id) || a.topic.key.length - b.topic.key.length)
    .map(({ topic }) => topic);
}

export function showView(view, tab = view) {
  state.view = view;
  for (const id of ["ask", "done", "list", "topics"]) $(id).hidden = id !== view;
  for (const button of document.querySelectorAll("nav button")) {
    if (button.dataset.view === tab) button.setAttribute("aria-current", "page");
    else button.removeAttribute("aria-current");
  }
}

// On a touch screen, focus would raise the keyboard over the document.
export function focusToType(input) {
  if (matchMedia("(hover: hover)").matches) input.focus({ preventScroll: true });
}
