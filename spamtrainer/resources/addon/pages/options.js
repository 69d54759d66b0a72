// The connection, the counts and the accounts to filter.

import { ask, byId, element, paragraphs, showProblem } from "./page.js";

let shown = "";

/** @param {Status} status */
function show({ connection, ham, spam, notes, accounts }) {
  byId("connection").textContent = connection;
  byId("counts").textContent = `Learnt from ${ham.toLocaleString()} good and ${spam.toLocaleString()} spam messages.`;
  byId("notes").replaceChildren(...paragraphs(notes, "warning"));
  const rows = accounts.flatMap(({ key, name, filtered, warnings }) => {
    const box = element("input", { type: "checkbox", checked: filtered });
    box.addEventListener("change", () => ask("filter", { key, filtered: box.checked }).then(refresh, showProblem));
    return [element("label", {}, box, name), ...paragraphs(warnings, "warning")];
  });
  byId("accounts").replaceChildren(...(rows.length ? rows : paragraphs(["No account has an inbox yet."])));
}

async function refresh() {
  const status = await ask("status").catch(showProblem);
  byId("connected").hidden = byId("window").hidden = !status;
  // Redrawing would take the keyboard's focus away.
  if (status && JSON.stringify(status) !== shown) {
    showProblem(null);
    show(status);
  }
  shown = JSON.stringify(status);
}

byId("window").addEventListener("click", () => ask("window").catch(showProblem));
for (const { description = "", shortcut } of await messenger.commands.getAll()) {
  byId("shortcuts").append(element("p", {}, element("kbd", {}, shortcut || "none"), description));
}
setInterval(refresh, 2000);
await refresh();
