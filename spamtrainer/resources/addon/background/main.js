// Starts the add-on, runs the host's errands, and answers the add-on's pages.

import { accountsChanged, catchUp, reportAccounts } from "./arrivals.js";
import { createMenus, mark, showVerdicts } from "./controls.js";
import { ask, connect, host } from "./host.js";
import { Job, jobs } from "./jobs.js";
import { batches, describe, listed, read } from "./mail.js";
import { consult, settle } from "./orders.js";
import "./person.js";
import { notify, queue } from "./turns.js";

const POLL_MS = 2000;

host.onConnected = async () => {
  await reportAccounts();
  await settle();
  catchUp();
};

host.onProblem = () => {
  messenger.action.setBadgeText({ text: host.problem ? "!" : "" });
  if (host.problem) {
    notify(host.problem);
  }
};

/** Do what the trainer window has asked for since the last time. */
async function poll() {
  /** @type {Errands} */
  const { errand, lessons, find, stale } = await ask("poll");
  if (stale) {
    accountsChanged();
  }
  if (lessons.length) {
    new Job("").runErrand(errand, lessons).then(showVerdicts);
  }
  for (const [folderId, sought] of Map.groupBy(find, ({ folder }) => folder)) {
    const messageIds = new Set(sought.map(({ message_id }) => message_id));
    const messages = await listed(folderId);
    for (const batch of batches(messages.filter(({ headerMessageId }) => messageIds.has(headerMessageId)))) {
      await consult("found", { messages: batch.map(describe) });
    }
  }
}

async function keepPolling() {
  await queue(poll);
  setTimeout(keepPolling, POLL_MS);
}

/** @type {Record<string, (request: any) => Promise<unknown>>} */
const answers = {
  status: () => ask("status"),
  window: () => ask("window"),
  filter: ({ key, filtered }) => ask("filter", { key, filtered }).then(reportAccounts),
  mark: ({ ids, label }) => mark(ids, label),
  job: async ({ name }) => jobs.get(name)?.state,
  answer: async ({ name, yes }) => jobs.get(name)?.answer(yes),
  async explain({ id }) {
    const [message] = await read([id]);
    if (!message) {
      throw new Error("Thunderbird could not read this message: go online and try again.");
    }
    return ask("verdict", { message, evidence: true });
  },
};

messenger.runtime.onMessage.addListener((request) =>
  host.problem ? Promise.reject(new Error(host.problem)) : answers[request.op](request),
);

// These two wake a background page that is asleep.
messenger.runtime.onStartup.addListener(connect);
messenger.alarms.onAlarm.addListener(accountsChanged);
messenger.alarms.create({ periodInMinutes: 10 });

createMenus();
connect();
keepPolling();
showVerdicts();
