// Telling the host about accounts and new mail, and catching up on what it missed.

import { ask } from "./host.js";
import { all, batches, describe, HEADERS_AT_ONCE, listed, read, size } from "./mail.js";
import { consult } from "./orders.js";
import { queue } from "./turns.js";
import { sleep } from "./waiting.js";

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
  for (const { folder, role } of wanted.filter(({ baseline }) => baseline)) {
    const empty = !(await size(folder));
    await reportOld(await unread(folder));
    if (role === "inbox") {
      await ask("start", { folder, empty });
    }
  }
  watches = new Map(wanted.map((watch) => [watch.folder, watch]));
}

/** @param {string} folder */
const unread = (folder) => listed(folder, { read: false });

/** @param {Header[]} messages */
async function reportOld(messages) {
  for (const batch of batches(messages, HEADERS_AT_ONCE)) {
    await ask("baseline", { messages: batch.map(describe) });
  }
}

export function catchUp() {
  watches.forEach((watch) => watch.role === "junk" || queue(() => sweep(watch)));
}

/** @param {Watch} watch */
async function sweep({ folder, role, since }) {
  growth.set(folder, { size: await size(folder), unannounced: 0 });
  if (role === "inbox") {
    await offer(await unread(folder));
    return;
  }
  const sent = await listed(folder, { fromDate: new Date(since * 1000) });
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
    const { job } = await ask("begin", { kind: "arrivals" });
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

/**
 * @param {messenger.folders.MailFolder} folder
 * @param {unknown} list
 */
async function receive({ id = "", specialUse }, list) {
  const messages = await all(list);
  // Thunderbird's filter leaves its own Junk folder alone.
  if (!specialUse?.includes("junk")) {
    messages.forEach((message) => arriving.add(message.id));
  }
  const grown = growth.get(id);
  if (grown) {
    grown.unannounced -= messages.length;
  }
  const reported = queue(async () => {
    const role = watches.get(id)?.role;
    // What is in Junk now may be rescued in another mail client, and then looks like a delivery.
    return role === "inbox" ? offer(messages) : role === "junk" && reportOld(messages);
  });
  // That filter began before we did, and reads no more than we do. Elsewhere we can only give it time.
  await (watches.get(id)?.role === "inbox" ? Promise.race([reported, sleep(60_000)]) : sleep(10_000));
  await sleep(1000);
  messages.forEach((message) => arriving.delete(message.id));
}

messenger.messages.onNewMailReceived.addListener(receive, true);

/** Catching up would take these for deliveries, were they not reported. @type {Header[]} */
const markedUnread = [];

messenger.messages.onUpdated.addListener((message, { read }) => {
  if (read === false && markedUnread.push(message) === 1) {
    /** @type {Header[] | undefined} */
    let taken;
    queue(() => {
      taken ??= markedUnread.splice(0);
      return reportOld(taken.filter(({ folder }) => watches.get(folder?.id ?? "")?.role === "inbox"));
    });
  }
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
