// Offers the model's topics under "Expected another topic?".

import { $, count, element } from "./dom.js";

const OFFERED = 60;

const folded = (text) => text.normalize("NFKC").trim().toLowerCase();
const pairsOf = (text) => Array.from(text.slice(1), (_, place) => text.slice(place, place + 2));

// The topics that hold what was typed; failing that, all of them, the most alike first.
export function offerTopics(topics, choose) {
  const typed = folded($("other").value);
  const spelled = topics.map((topic) => ({ topic, text: folded(`${topic.name} ${topic.label}`) }));
  let found = spelled.filter(({ text }) => text.includes(typed));
  if (!found.length) {
    const pairs = pairsOf(typed.slice(0, 50));
    for (const one of spelled) one.alike = pairs.filter((pair) => one.text.includes(pair)).length + 1 / one.text.length;
    found = spelled.sort((a, b) => b.alike - a.alike);
  }
  const buttons = found.slice(0, OFFERED).map(({ topic }) => {
    const button = Object.assign(element("button", "choice", element("bdi", "", topic.name)), { type: "button" });
    button.addEventListener("click", () => choose(topic));
    return button;
  });
  const more = found.length - buttons.length;
  $("choices").replaceChildren(...buttons, more ? element("span", "quiet", `and ${count(more)} more; type to find them`) : "");
  $("choices").hidden = false;
  $("choices").scrollTop = 0;
}
