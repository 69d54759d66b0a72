// The buttons, menus and shortcuts.

import { ask, host, persist } from "./host.js";
import { Job } from "./jobs.js";
import { all, batches, read } from "./mail.js";
import { consult } from "./orders.js";
import { notify, queue } from "./turns.js";

const TITLES = { spam: "Spam", ham: "Not Spam" };

/**
 * @param {number[]} ids
 * @param {Label} label
 */
export async function mark(ids, label) {
  if (host.problem) {
    messenger.notifications.create({ type: "basic", title: "Your mark is waiting", message: host.problem });
  }
  for (const batch of batches(ids)) {
    await queue(async () => {
      const messages = await read(batch);
      await consult("mark", { label, messages });
      if (messages.length < batch.length) {
        notify("Thunderbird could not read a message, so it was not marked: go online and try again.");
      }
    });
  }
  await showVerdicts();
}

/** @param {messenger.tabs.Tab} tab */
const chosen = ({ id = 0, type }) =>
  all(type === "mail" ? messenger.mailTabs.getSelectedMessages(id) : messenger.messageDisplay.getDisplayedMessages(id));

/** @param {Header[]} messages */
const ids = (messages) => messages.map(({ id }) => id);

/** The toolbar's button offers the opposite of what the selection is now. @param {Header[]} messages */
const offered = (messages) =>
  messages.length && messages.every(({ junk, folder }) => junk || folder?.specialUse?.includes("junk")) ? "ham" : "spam";

/** @param {messenger.tabs.Tab} tab */
async function showButton(tab) {
  const label = offered(await chosen(tab));
  await messenger.action.setTitle({ tabId: tab.id, title: TITLES[label] });
  await messenger.action.setIcon({ tabId: tab.id, path: `/icons/${label}.svg` });
}

/** By tab, how many verdicts have been asked for: a slow answer must not replace a later one. */
const asked = new Map();

/** @param {messenger.tabs.Tab} tab */
async function showVerdict({ id: tabId = 0 }) {
  const turn = (asked.get(tabId) ?? 0) + 1;
  asked.set(tabId, turn);
  const show = async (/** @type {string} */ title, /** @type {string} */ icon) => {
    if (asked.get(tabId) === turn) {
      await Promise.all([
        messenger.messageDisplayAction.setTitle({ tabId, title }),
        messenger.messageDisplayAction.setIcon({ tabId, path: `/icons/${icon}.svg` }),
      ]);
    }
  };
  await show("spamtrainer", "spamtrainer");
  const shown = await all(messenger.messageDisplay.getDisplayedMessages(tabId));
  if (shown.length === 1) {
    /** @type {Verdict | undefined} */
    const verdict = await persist(async () => {
      const [message] = asked.get(tabId) === turn ? await read(ids(shown)) : [];
      return message && ask("verdict", { message });
    });
    if (verdict) {
      await show(verdict.headline, verdict.kind);
    }
  }
}

export async function showVerdicts() {
  const tabs = await messenger.tabs.query({ type: ["mail", "messageDisplay"] });
  await Promise.allSettled(tabs.flatMap((tab) => [showButton(tab), showVerdict(tab)]));
}

// A tab may close at any moment.
messenger.mailTabs.onSelectedMessagesChanged.addListener((tab) => showButton(tab).catch(console.warn));
messenger.messageDisplay.onMessagesDisplayed.addListener((tab) => showVerdict(tab).catch(console.warn));
messenger.notifications.onClicked.addListener(() => messenger.runtime.openOptionsPage());

messenger.action.onClicked.addListener(async (tab) => {
  if (host.problem) {
    await messenger.runtime.openOptionsPage();
  } else {
    const messages = await chosen(tab);
    await mark(ids(messages), offered(messages));
  }
});

messenger.commands.onCommand.addListener(async (label, tab) => {
  await mark(ids(await chosen(tab)), /** @type {Label} */ (label));
});

/** @type {Record<string, { title: string, label: Label | null }>} */
const FOLDER_MENU = {
  "train-ham": { title: "Train as Good Mail", label: "ham" },
  "train-spam": { title: "Train as Spam", label: "spam" },
  sort: { title: "Sort This Folder", label: null },
};

export async function createMenus() {
  await messenger.menus.removeAll();
  for (const [id, title] of Object.entries(TITLES)) {
    messenger.menus.create({ id, title, contexts: ["message_list"], icons: { 16: `/icons/${id}.svg` } });
  }
  for (const [id, { title }] of Object.entries(FOLDER_MENU)) {
    messenger.menus.create({ id, title, contexts: ["folder_pane"] });
  }
  messenger.menus.create({ id: "options", title: "spamtrainer", contexts: ["tools_menu"] });
}

messenger.menus.onClicked.addListener(async ({ menuItemId: id, selectedMessages, selectedFolders = [] }) => {
  if (id === "spam" || id === "ham") {
    await mark(ids(await all(selectedMessages)), id);
  } else if (id === "options") {
    await messenger.runtime.openOptionsPage();
  } else {
    const { title, label } = FOLDER_MENU[id];
    const job = new Job(`${title}: ${selectedFolders.map(({ name }) => name).join(", ")}`);
    job.show();
    await job.run(label, selectedFolders.map(({ id = "" }) => id));
    await showVerdicts();
  }
});
