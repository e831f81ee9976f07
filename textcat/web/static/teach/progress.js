// How good the model is so far, and taking the results away.

import { $, ask, counted, element, examplesOf, nameOf, number, percent, reporting, request, sentence, state } from "./shared.js";
import { list } from "./topics.js";

const WEAKEST = 4;
let working = "", weakestShown = "";

export function showProgress() {
  const { answers, left, random, measurable, curve, encoded, first_model: first, problem } = state.status;
  const [, f1, low, high] = curve.at(-1) ?? [];
  $("figure").hidden = !curve.length;
  Object.assign($("until"), { hidden: curve.length > 0, value: random, max: measurable });
  $("curve").toggleAttribute("hidden", !curve.length);
  if (curve.length) {
    $("quality").textContent = percent(f1);
    $("interval").textContent = `likely ${Math.floor(100 * low)} to ${Math.ceil(100 * high)}%`;
    $("basis").textContent = `From ${counted(random, "random question")}.${first === null ? "" : ` The first model gets ${percent(first)}.`}`;
    drawCurve(curve);
  } else {
    $("basis").textContent = random < measurable ? `Shown after ${measurable} random questions; ${random} so far.` : "Measuring…";
  }
  const reading = encoded < 1 ? ` The teacher has read ${Math.floor(100 * encoded)}%.` : "";
  $("counts").textContent = `${number(answers)} answered, ${number(left)} to go.${reading}`;
  $("problem").textContent = sentence(problem);
  showWeakest();
  showShare();
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS($("curve").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(text);
  return made;
}

function drawCurve(points) {
  const [first, last] = [points[0][0], points.at(-1)[0]];
  const floor = Math.min(Math.floor(5 * Math.min(...points.map((point) => point[2]))) / 5, 0.8);
  const x = (answers) => 34 + 220 * (last > first ? (answers - first) / (last - first) : 1);
  const y = (value) => 100 - (92 * (value - floor)) / (1 - floor);
  const path = (column) => points.map((point) => `${x(point[0])},${y(point[column])}`);
  $("curve").replaceChildren(
    ...[floor, (floor + 1) / 2, 1].flatMap((value) => [
      shape("line", { x1: 34, x2: 254, y1: y(value), y2: y(value) }),
      shape("text", { x: 30, y: y(value) + 3.5, "text-anchor": "end" }, percent(value)),
    ]),
    shape("polygon", { class: "band", points: [...path(2), ...path(3).reverse()].join(" ") }),
    shape("polyline", { class: "line", points: path(1).join(" ") }),
    shape("circle", { cx: x(last), cy: y(points.at(-1)[1]), r: 3 }),
    shape("text", { x: 34, y: 115 }, last > first ? number(first) : ""),
    shape("text", { x: 256, y: 115, "text-anchor": "end" }, counted(last, "answer")),
  );
  $("curve").ariaLabel = `Micro-F1 went from ${percent(points[0][1])} at ${first} answers to ${percent(points.at(-1)[1])} at ${last}`;
}

function showWeakest() {
  const { weakest, answers } = state.status;
  const lacking = [...state.topics.values()].filter(({ id, heading }) => !heading && !examplesOf(id));
  const rows = [
    ...lacking.slice(0, weakest.length ? 1 : WEAKEST).map(({ id }) => [id, nameOf(id), "no example"]),
    ...weakest.filter(([id]) => state.topics.has(id)).map(([id, f1]) => [id, nameOf(id), percent(f1)]),
  ].slice(0, WEAKEST);
  $("weak").hidden = !rows.length || answers < state.status.measurable;
  if (weakestShown === JSON.stringify(rows)) return; // or a button would lose the focus
  weakestShown = JSON.stringify(rows);
  $("weakest").replaceChildren(...rows.map(([id, name, figure]) =>
    element("button", { className: "link", title: `Find examples of ${name}`, onclick: () => list("documents", id) }, element("bdi", {}, name), element("span", { className: "quiet" }, figure)),
  ));
}

function showShare() {
  const { shares, left, saved, answers, model } = state.status;
  if (!$("precision").options.length) {
    $("precision").append(...shares.map(([value]) => element("option", { value, selected: value === 0.9 }, percent(value))));
  }
  const [, share] = shares[$("precision").selectedIndex];
  $("share").replaceChildren(...(
    !left ? ["No document is left."]
    : !share ? ["The random questions cannot vouch for that yet, so all would need review."]
    : [element("strong", {}, percent(share)), ` of the rest would be labelled, and about ${number(Math.round(left * (1 - share)))} left for review.`]
  ));
  const text = working || (saved === null ? `It will be saved as ${model}.` : `${model} has ${saved === answers ? "all" : number(saved)} of the answers.`);
  if ($("model").textContent !== text) $("model").textContent = text;
}

const finishing = (doing, action) => reporting(async () => {
  if (working) return;
  working = doing;
  showShare();
  try {
    await action();
  } finally {
    working = "";
    showShare();
    dispatchEvent(new Event("answered"));
  }
});

for (const format of ["xlsx", "csv"]) {
  $(format).addEventListener("click", finishing("Labelling every document…", async () => {
    const response = await request("spreadsheet", { format, precision: Number($("precision").value) });
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: `labelled.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }));
}
$("save").addEventListener("click", finishing("Training on all the answers…", () => ask("save", {})));
$("precision").addEventListener("change", showShare);
