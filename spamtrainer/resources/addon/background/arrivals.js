// Telling the host about accounts and new mail, and catching up on what it missed.

import { ask } from "./host.js";
import { all, batches, consult, describe, queue, read, size, sleep } from "./mail.js";

const HEADERS_AT_ONCE = 1000;
const SETTLE_MS = 2000;

/** The inbox messages that the host has dealt with. */
const known = new Set();
/** Mail so new that Thunderbird's own filter may still be at work on it. */
export const arriving = new Set();
/** @type {Map<string, Watch>} */
let watches = new Map();
/** By folder: its size, and how much it has grown unannounced. @type {Map<string, Growth>} */
const growth = new Map();
/** @typedef {{ size: number, unannounced: number, timer?: number }} Growth */

export async function reportAccounts() {
  const folders = await messenger.folders.query({ isRoot: false, isVirtual: false });
  const accounts = (await messenger.accounts.list(false)).map((account) => ({
    id: account.id,
    name: account.name,
    type: account.type,
    addresses: account.identities.map(({ email }) => email ?? ""),
    folders: folders
      .filter(({ accountId }) => accountId === account.id)
      .map(({ id, path, specialUse }) => ({ id, path, uses: specialUse ?? [] })),
  }));
  /** @type {{ watches: Watch[], tag: { key: string, name: string, color: string } }} */
  const { watches: wanted, tag } = await consult("accounts", { accounts });
  if (!(await messenger.messages.tags.list()).some(({ key }) => key === tag.key)) {
    await messenger.messages.tags.create(tag.key, tag.name, tag.color);
  }
  for (const { folder } of wanted.filter(({ baseline }) => baseline)) {
    const empty = !(await size(folder));
    for (const batch of batches(await unread(folder), HEADERS_AT_ONCE)) {
      await ask("baseline", { messages: batch.map(describe) });
    }
    await ask("start", { folder, empty });
  }
  watches = new Map(wanted.map((watch) => [watch.folder, watch]));
}

/** @param {string} folderId */
const unread = (folderId) => all(messenger.messages.query({ folderId, read: false, messagesPerPage: 1000 }));

export function catchUp() {
  watches.forEach((watch) => queue(() => sweep(watch)));
}

/** @param {Watch} watch */
async function sweep({ folder, role, since }) {
  growth.set(folder, { size: await size(folder), unannounced: 0 });
  if (role === "inbox") {
    await offer(await unread(folder));
    return;
  }
  const sent = await all(messenger.messages.query({ folderId: folder, fromDate: new Date(since * 1000) }));
  const recipients = new Set(sent.flatMap((mail) => [...mail.recipients, ...mail.ccList, ...mail.bccList]));
  for (const batch of batches([...recipients], HEADERS_AT_ONCE)) {
    await ask("sent", { folder, recipients: batch });
  }
  await ask("swept", { folder, newest: sent.reduce((newest, { date }) => Math.max(newest, Number(date) / 1000), 0) });
}

/** @param {Header[]} messages */
async function offer(messages) {
  const unknown = messages.filter(({ id }) => !known.has(id));
  /** @type {Set<number>} */
  const wanted = new Set();
  for (const batch of batches(unknown, HEADERS_AT_ONCE)) {
    (await ask("offer", { messages: batch.map(describe) })).forEach(wanted.add, wanted);
  }
  if (wanted.size) {
    const job = await ask("begin", { kind: "arrivals" });
    for (const ids of batches([...wanted])) {
      const whole = await read(ids);
      await ask("gather", { job, messages: whole });
      whole.forEach(({ id }) => wanted.delete(id));
    }
    await consult("finish", { job });
  }
  // One that could not be read is offered again by the next sweep.
  unknown.filter(({ id }) => !wanted.has(id)).forEach(({ id }) => known.add(id));
}

messenger.messages.onNewMailReceived.addListener(async ({ id = "" }, list) => {
  const messages = await all(list);
  messages.forEach((message) => arriving.add(message.id));
  const grown = growth.get(id);
  if (grown) {
    grown.unannounced -= messages.length;
  }
  const sorted = queue(async () => watches.get(id)?.role === "inbox" && offer(messages));
  // That filter began before we did, and reads no more than we do. Elsewhere we can only give it time.
  await (watches.has(id) ? Promise.race([sorted, sleep(60_000)]) : sleep(10_000));
  await sleep(1000);
  messages.forEach((message) => arriving.delete(message.id));
});

// Thunderbird does not announce a message whose Message-ID it has seen, nor one that was sent.
messenger.folders.onFolderInfoChanged.addListener(({ id = "" }, { totalMessageCount: total }) => {
  const [watch, grown] = [watches.get(id), growth.get(id)];
  if (!watch || !grown || total === undefined) {
    return;
  }
  grown.unannounced += Math.max(total - grown.size, 0);
  grown.size = total;
  clearTimeout(grown.timer);
  grown.timer = setTimeout(() => grown.unannounced && queue(() => sweep(watch)), SETTLE_MS);
});

let stale = false;

/** Report the accounts again, once for any number of changes. */
export function accountsChanged() {
  if (!stale) {
    stale = true;
    queue(async () => {
      stale = false;
      await reportAccounts();
      catchUp();
    });
  }
}

const { accounts, folders } = messenger;
for (const event of [accounts.onCreated, accounts.onDeleted, accounts.onUpdated]) {
  event.addListener(accountsChanged);
}
for (const event of [folders.onCreated, folders.onDeleted, folders.onRenamed, folders.onMoved, folders.onUpdated]) {
  event.addListener(accountsChanged);
}
