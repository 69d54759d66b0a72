// The progress of training from a folder, or of sorting one.

import { ask, byId, showProblem } from "./page.js";

const name = location.search.slice(1);
const bar = /** @type {HTMLProgressElement} */ (byId("bar"));
let finished = false;

/** @param {JobState | undefined} state */
function show(state) {
  if (!state) {
    return;
  }
  showProblem(null);
  finished = state.phase === "finished";
  byId("title").textContent = state.title;
  byId("text").textContent = state.text;
  byId("yes").hidden = state.phase !== "asking";
  byId("no").textContent = { working: "Stop", asking: "No", finished: "Close" }[state.phase];
  bar.hidden = state.phase !== "working";
  if (state.total) {
    bar.value = state.done / state.total;
  } else {
    bar.removeAttribute("value");
  }
}

const close = () => messenger.windows.getCurrent().then(({ id = 0 }) => messenger.windows.remove(id));

byId("yes").addEventListener("click", () => ask("answer", { name, yes: true }).catch(showProblem));
byId("no").addEventListener("click", () => (finished ? close() : ask("answer", { name, yes: false }).catch(close)));
setInterval(() => ask("job", { name }).then(show, showProblem), 200);
