// The verdict on the open message, and its evidence.

import { ask, byId, element, paragraphs, showProblem } from "./page.js";

const [tab] = await messenger.tabs.query({ active: true, currentWindow: true });
/** @type {{ messages: Header[] }} */
const { messages } = /** @type {any} */ (await messenger.messageDisplay.getDisplayedMessages(tab.id ?? 0));
const ids = messages.map(({ id }) => id);

for (const label of ["spam", "ham"]) {
  byId(label).addEventListener("click", () => ask("mark", { ids, label }).then(() => window.close(), showProblem));
}

/** @param {Verdict} verdict */
function show({ kind, headline, notes, clues }) {
  Object.assign(byId("headline"), { textContent: headline, className: kind });
  byId("notes").replaceChildren(...paragraphs(notes, "quiet"));
  const strongest = Math.max(...clues.map(({ weight }) => Math.abs(weight)));
  const rows = clues.map(({ text, origin, weight, ham, spam }) => {
    const bar = element("div", { className: `bar ${weight > 0 ? "spam" : "ham"}`, role: "img" });
    bar.ariaLabel = `${weight > 0 ? "spam" : "good"} ${Math.abs(weight).toFixed(2)}`;
    bar.style.width = `${(50 * Math.abs(weight)) / strongest}%`;
    return element(
      "tr",
      { title: `${text}\nWeight ${weight.toFixed(2)}. Counted ${ham} times in good mail and ${spam} in spam.` },
      element("td", {}, text),
      element("td", { className: "quiet" }, origin),
      element("td", {}, bar),
    );
  });
  byId("clues").replaceChildren(...rows);
  byId("evidence").hidden = !rows.length;
}

await ask("explain", { id: ids[0] }).then(show, showProblem);
