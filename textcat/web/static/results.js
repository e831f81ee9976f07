// Shows one answer. Whatever a user wrote goes in as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

const WITHOUT_TOPICS = {
  ok: "No topic applies",
  review: "No topic",
  empty: "Nothing to classify",
  skipped: "Not a document",
  error: "This file cannot be read",
};

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function clearResult() {
  $("results").hidden = true;
  for (const id of ["verdict", "source", "reason"]) $(id).replaceChildren();
}

export function showResult(answer, source, wanted) {
  const { status, reason, labels, topics, pieces } = answer;
  clearResult();
  if (source.id) $("source").append(element("bdi", "", source.id));
  if (reason) {
    $("reason").textContent =
      status === "review" ? `Needs review: ${reason}.` : `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  }
  if (labels.length) {
    $("verdict").append(status === "review" ? "Suggested" : "Assigned");
    for (const topic of topics.slice(0, labels.length)) {
      $("verdict").append(" ", element("bdi", `label ${status}`, topic.name ?? topic.label));
    }
  } else {
    $("verdict").append(WITHOUT_TOPICS[status]);
  }
  if (!topics.length) return;

  // Scores that are not probabilities may lie outside 0 to 1.
  const values = topics.flatMap(({ score, threshold }) => [score, threshold]);
  const [low, high] = [Math.floor(Math.min(0, ...values)), Math.ceil(Math.max(1, ...values))];
  const place = (value) => (value - low) / (high - low);
  const rows = topics.map((topic) => topicRow(topic, answer, place));
  $("topics").replaceChildren(...rows);
  $("shortened").hidden = pieces.reduce((sum, { text }) => sum + text.length, 0) === source.text.length;
  $("results").hidden = false;

  // A topic that was asked for comes last, unless it was listed anyway.
  const same = ({ label, name }) => [label, name].some((one) => one?.toLowerCase() === wanted.trim().toLowerCase());
  rows.at(wanted ? topics.findIndex(same) : 0).querySelector("input").click();
  if (!wanted && $("results").getBoundingClientRect().top > innerHeight * 0.7) {
    $("summary").scrollIntoView();
  }
}

function topicRow(topic, { status, labels, pieces }, place) {
  const assigned = labels.includes(topic.label);
  const row = $("topic").content.firstElementChild.cloneNode(true);
  row.classList.toggle("assigned", assigned);
  row.querySelector("bdi").textContent = topic.name ?? topic.label;
  if (assigned) row.querySelector(".badge").append(status === "review" ? "suggested" : "assigned");
  row.querySelector(".score").textContent = topic.score.toFixed(3);
  row.querySelector(".threshold").textContent = `threshold ${topic.threshold.toFixed(3)}`;
  row.style.setProperty("--score", place(topic.score));
  row.style.setProperty("--threshold", place(topic.threshold));
  row.querySelector("input").addEventListener("change", () => showEvidence(topic, pieces));
  return row;
}

function showEvidence({ label, name, evidence, word_share: share }, pieces) {
  const weights = new Map(evidence.map(({ text, weight }) => [text, weight]));
  const strongest = Math.max(...evidence.map(({ weight }) => Math.abs(weight)));
  const signed = (weight) => (weight > 0 ? "+" : "−") + Math.abs(weight).toFixed(Math.abs(weight) < 0.01 ? 3 : 2);
  const mark = (weight, ...children) => {
    const made = element("mark", weight > 0 ? "for" : "against", ...children);
    made.style.setProperty("--strength", Math.abs(weight) / strongest);
    made.title = signed(weight);
    return made;
  };
  const list = (id, words) => {
    const chips = words.map(({ text, weight }) =>
      mark(weight, element("bdi", "", text), " ", element("small", "", signed(weight))),
    );
    $(id).replaceChildren(...(chips.length ? chips : [element("span", "quiet", "no word")]));
  };

  $("picked").textContent = name ?? label;
  $("share").hidden = share === undefined;
  $("share").textContent = `Words account for ${Math.round(100 * share)}% of this score, the encoder for the rest.`;
  list("for", evidence.filter(({ weight }) => weight > 0));
  list("against", evidence.filter(({ weight }) => weight < 0).reverse());
  $("passage").replaceChildren();
  for (const { text, word } of pieces) {
    $("passage").append(weights.has(word) ? mark(weights.get(word), text) : text);
  }
}
