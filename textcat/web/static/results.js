// Shows one answer.

import { $, count, element, sentence } from "./dom.js";
import { forVisitors } from "./requests.js";

const WITHOUT_TOPICS = {
  ok: "No topic applies",
  review: "No topic",
  empty: "Nothing to classify",
  skipped: "Not a document",
  error: "This file cannot be read",
};
const LIKELY = 0.8;
const LIKELIHOODS = [[0.95, "very likely"], [LIKELY, "likely"], [0.2, "uncertain"], [0, "unlikely"]];
// Below this probability the server's evidence is on the network's own scale, not in log-odds.
const UNLIKELY = 0.01;

const nameOf = (topic) => topic.name ?? topic.label;
const decimal = (value, digits) => value.toFixed(digits).replace("-", "−");
const signed = (weight) => (weight > 0 ? "+" : "") + decimal(weight, Math.abs(weight) < 0.01 ? 3 : 2);

function percent(share) {
  if (share > 0.999) return ">99.9%";
  return share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

export function clearResult() {
  $("results").hidden = $("choices").hidden = true;
  for (const id of ["verdict", "source", "reason"]) $(id).replaceChildren();
  markStale(false);
}

export function markStale(isStale) {
  const shown = isStale && $("verdict").hasChildNodes();
  $("stale").hidden = !shown;
  document.body.classList.toggle("stale", shown);
}

// An answer in one line, for a list of documents.
export function summarise({ status, topics }) {
  const words = topics.map(nameOf).join(", ") || WITHOUT_TOPICS[status];
  return status === "review" ? `${words} (needs review)` : words;
}

export function showResult(answer, source, { probabilities }, wanted) {
  const { status, reason, labels, topics } = answer;
  clearResult();
  if (source.id) $("source").append(element("bdi", "", source.id));
  if (reason) $("reason").textContent = sentence((status === "review" ? "needs review: " : "") + forVisitors(reason));
  $("verdict").append(labels.length ? (status === "review" ? "Suggested" : "Assigned") : WITHOUT_TOPICS[status]);
  for (const topic of topics.slice(0, labels.length)) {
    const doubted = status === "review" || (probabilities && topic.score < LIKELY);
    const chip = element("span", doubted ? "label doubted" : "label", element("bdi", "", nameOf(topic)));
    if (probabilities) chip.append(" ", element("small", "", percent(topic.score)));
    $("verdict").append(" ", chip);
  }
  if (!topics.length) return;

  // Scores that are not probabilities may lie outside 0 to 1.
  const values = topics.flatMap(({ score, threshold }) => [score, threshold]);
  const [low, high] = [Math.floor(Math.min(0, ...values)), Math.ceil(Math.max(1, ...values))];
  const place = (value) => (value - low) / (high - low);
  const rows = topics.map((topic) => topicRow(topic, answer, place, probabilities));
  $("topics").replaceChildren(...rows);
  $("score-meaning").textContent = probabilities
    ? "A score is the model’s estimate of the chance that the topic applies."
    : "This model’s scores are not probabilities: what counts is how far one is past its threshold.";
  $("results").hidden = false;

  // A topic that was asked for comes last, unless it was listed anyway.
  const same = ({ label, name }) => [label, name].some((one) => one?.toLowerCase() === wanted.toLowerCase());
  rows.at(wanted ? topics.findIndex(same) : 0).querySelector("input").click();
}

function topicRow(topic, answer, place, probabilities) {
  const assigned = answer.labels.includes(topic.label);
  const row = $("topic").content.firstElementChild.cloneNode(true);
  const figure = probabilities ? percent : (value) => decimal(value, 3);
  const remarks = assigned ? [answer.status === "review" ? "suggested" : "assigned"] : [];
  if (probabilities) remarks.push(LIKELIHOODS.find(([least]) => topic.score >= least)[1]);
  row.classList.toggle("assigned", assigned);
  row.classList.toggle("doubted", probabilities && topic.score < LIKELY);
  row.querySelector("bdi").textContent = nameOf(topic);
  row.querySelector(".badge").textContent = remarks.join(", ");
  row.querySelector(".score").textContent = figure(topic.score);
  row.querySelector(".threshold").textContent = `threshold ${figure(topic.threshold)}`;
  row.style.setProperty("--score", place(topic.score));
  row.style.setProperty("--threshold", place(topic.threshold));
  row.querySelector("input").addEventListener("change", () => showEvidence(topic, answer, probabilities));
  return row;
}

function showEvidence(topic, answer, probabilities) {
  const { evidence, word_share: share, passage } = topic;
  const weights = new Map(evidence.map(({ text, weight }) => [text, weight]));
  const strongest = Math.max(...evidence.map(({ weight }) => Math.abs(weight)));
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

  $("picked-name").textContent = nameOf(topic);
  $("share").hidden = share === undefined;
  $("share").textContent = `Words account for ${Math.round(100 * share)}% of this score, and the meaning of the whole text for the rest.`;
  $("odds").hidden = !probabilities || topic.score < UNLIKELY;
  list("for", evidence.filter(({ weight }) => weight > 0));
  list("against", evidence.filter(({ weight }) => weight < 0).reverse());

  $("excerpted").hidden = !passage;
  if (passage) {
    $("excerpted").textContent = `The whole text was scored. This passage speaks most for the topic: characters ${count(passage.start + 1)} to ${count(passage.end)}.`;
  }
  const { pieces } = passage ? answer.passages.find(({ start }) => start === passage.start) : answer;
  $("passage").replaceChildren();
  for (const { text, word } of pieces) {
    $("passage").append(weights.has(word) ? mark(weights.get(word), text) : text);
  }
  // In a long text, the strongest word may be far down.
  const first = [...$("passage").children].find((one) => one.style.getPropertyValue("--strength") === "1");
  const top = first?.offsetTop ?? 0;
  $("passage").scrollTop = top < 0.9 * $("passage").clientHeight ? 0 : top - $("passage").clientHeight / 3;
}
