// Reading mail for the host, and carrying out what it orders.

import { ask, host, persist } from "./host.js";

const BATCH = 50;
const PATIENCE_MS = 120_000;
const CREATION_MS = 8000;

/** Changes that the add-on made, whose events are still to come. By message id. */
export const own = { junk: /** @type {Map<number, boolean>} */ (new Map()), moves: new Set() };

/** @type {Promise<unknown>} */
let lane = Promise.resolve();

/**
 * Everything that may move mail takes turns, so that no message is moved twice.
 * @template T
 * @param {() => Promise<T>} work
 */
export function inTurn(work) {
  const result = lane.then(work);
  lane = result.catch(() => {});
  return result;
}

/**
 * Work that waits for the host, and then for its turn.
 * @param {() => Promise<unknown>} work
 */
export function queue(work) {
  return persist(() => inTurn(work)).catch((error) => notify(error.message));
}

let lastNotice = { text: "", at: 0 };

/** @param {string} text */
export function notify(text) {
  if (text !== lastNotice.text || Date.now() - lastNotice.at > 600_000) {
    lastNotice = { text, at: Date.now() };
    const iconUrl = "/icons/spamtrainer.svg";
    messenger.notifications.create({ type: "basic", title: "spamtrainer", message: text, iconUrl });
  }
}

/**
 * Every page of a message list.
 * @param {any} list A MessageList, or the promise of one.
 * @returns {Promise<Header[]>}
 */
export async function all(list) {
  let page = await list;
  const messages = [...page.messages];
  while (page.id) {
    page = await messenger.messages.continueList(page.id);
    messages.push(...page.messages);
  }
  return messages;
}

/** @param {string} folder */
export const size = async (folder) => (await messenger.folders.getFolderInfo(folder)).totalMessageCount ?? 0;

/**
 * @template T
 * @param {T[]} items
 */
export function* batches(items, size = BATCH) {
  for (let start = 0; start < items.length; start += size) {
    yield items.slice(start, start + size);
  }
}

/** @param {Header} message */
export function describe(message) {
  const text = (/** @type {string | undefined} */ value) => (value ?? "").slice(0, 1000).toWellFormed();
  return {
    id: message.id,
    folder: message.folder?.id ?? "",
    message_id: text(message.headerMessageId),
    heading: text(`${Number(message.date)} ${message.author} ${message.subject}`),
    read: message.read ?? false,
    flagged: message.flagged,
    junk: message.junk,
    new: message.new,
    partial: message.headersOnly,
    tags: message.tags,
  };
}

/**
 * Messages with their first bytes. One that has gone, or cannot be had offline, is left out.
 * @param {number[]} ids
 */
export async function read(ids) {
  const results = await Promise.allSettled(ids.map((id) => limited(readOne(id))));
  return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

/** @param {number} id */
async function readOne(id) {
  const file = /** @type {File} */ (await messenger.messages.getRaw(id, { data_format: "File" }));
  const bytes = new Uint8Array(await file.slice(0, host.readLimit).arrayBuffer());
  return { ...describe(await messenger.messages.get(id)), raw: bytes.toBase64() };
}

/**
 * Ask the host, and do all that it orders.
 * @param {string} op
 */
export async function consult(op, fields = {}) {
  const reply = await ask(op, fields);
  for (/** @type {Orders} */ let orders = reply; ; ) {
    orders.notices?.forEach(notify);
    if (orders.read) {
      for (const ids of batches(orders.read.ids)) {
        await consult(orders.read.op, { messages: await read(ids) });
      }
    }
    if (!orders.actions?.length) {
      return reply;
    }
    await act(orders.actions);
    orders = await settle();
  }
}

/** The tickets of moves that the host has yet to hear about. They outlast it, in case it dies. */
let outcomes = { done: /** @type {number[]} */ ([]), failed: /** @type {number[]} */ ([]) };

export async function settle() {
  const reply = await ask("settle", outcomes);
  outcomes = { done: [], failed: [] };
  return reply;
}

/** @param {Action[]} actions */
async function act(actions) {
  await Promise.allSettled(actions.map((action) => limited(label(action))));
  const moving = actions.filter((action) => action.move);
  for (const group of Map.groupBy(moving, (action) => JSON.stringify(action.move)).values()) {
    // One message that has gone would fail the move of all.
    const there = await Promise.allSettled(group.map(({ id }) => messenger.messages.get(id)));
    const ids = there.flatMap((result) => (result.status === "fulfilled" ? [result.value.id] : []));
    ids.forEach((id) => own.moves.add(id));
    try {
      await limited(messenger.messages.move(ids, await destination(group[0])));
    } catch (error) {
      console.warn(error);
      ids.splice(0).forEach((id) => own.moves.delete(id));
    }
    group.forEach(({ id, ticket }) => outcomes[ids.includes(id) ? "done" : "failed"].push(ticket));
  }
}

/** @param {Action} action */
async function label({ id, junk, tags }) {
  if (junk !== null && junk !== (await messenger.messages.get(id)).junk) {
    own.junk.set(id, junk);
  }
  await messenger.messages.update(id, { junk: junk ?? undefined, tags: tags ?? undefined });
}

/** @param {Action} action */
async function destination({ move }) {
  if (typeof move === "string" || !move) {
    return String(move);
  }
  const paths = move.names.flatMap((name) => [`/${name}`, `/INBOX/${name}`]);
  const find = async () =>
    (await messenger.folders.query({ accountId: move.account })).find(({ path }) => paths.includes(path))?.id;
  const { rootFolder } = /** @type {any} */ (await messenger.accounts.get(move.account, false));
  let id = await find();
  // Creating never answers if the server puts the folder under INBOX, or has one that is not subscribed to.
  for (const name of move.names) {
    if (!id) {
      messenger.folders.create(rootFolder.id, name).catch(console.warn);
    }
    for (const deadline = Date.now() + CREATION_MS; !id && Date.now() < deadline; id = await find()) {
      await sleep(200);
    }
  }
  return id ?? Promise.reject(new Error("No folder for spam could be created."));
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/**
 * Thunderbird never answers some calls when a server stops answering.
 * @template T
 * @param {Promise<T>} call
 * @returns {Promise<T>}
 */
function limited(call) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("Thunderbird did not answer.")), PATIENCE_MS);
    call.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
