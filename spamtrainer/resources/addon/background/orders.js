// Carrying out what the host orders.

import { ask } from "./host.js";
import { batches, read } from "./mail.js";
import { notify } from "./turns.js";
import { limited, NoAnswer, sleep } from "./waiting.js";

const CREATION_MS = 8000;

/** Changes that the add-on made, whose events are still to come. By message id. */
export const own = {
  junk: /** @type {Map<number, boolean>} */ (new Map()),
  moves: /** @type {Map<number, Action>} */ (new Map()),
};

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
const outcomes = { done: /** @type {Set<number>} */ (new Set()), failed: /** @type {Set<number>} */ (new Set()) };

export async function settle() {
  const [done, failed] = [[...outcomes.done], [...outcomes.failed]];
  const reply = await ask("settle", { done, failed });
  done.forEach((ticket) => outcomes.done.delete(ticket));
  failed.forEach((ticket) => outcomes.failed.delete(ticket));
  return reply;
}

/** @param {Action[]} actions */
async function act(actions) {
  const labelled = await Promise.allSettled(actions.map((action) => limited(label(action))));
  /** @type {Action[]} */
  const moving = [];
  labelled.forEach((result, index) => {
    const action = actions[index];
    // One message that has gone would fail the move of all.
    const gone = result.status === "rejected" && !(result.reason instanceof NoAnswer);
    if (action.move && gone) {
      outcomes.failed.add(action.ticket);
    } else if (action.move) {
      moving.push(action);
    }
  });
  for (const group of Map.groupBy(moving, (action) => JSON.stringify(action.move)).values()) {
    await move(group);
  }
}

/** @param {Action} action */
async function label({ id, junk, tags: changes }) {
  const keys = Object.keys(changes);
  const before = keys.length ? (await messenger.messages.get(id)).tags : undefined;
  const tags = before && [...new Set([...before, ...keys])].filter((key) => changes[key] ?? true);
  if (junk !== null) {
    own.junk.set(id, junk);
  }
  await messenger.messages.update(id, { junk: junk ?? undefined, tags });
}

/** @param {Action[]} group Moves to one folder. */
async function move(group) {
  const ids = group.map(({ id }) => id);
  group.forEach((action) => own.moves.set(action.id, action));
  try {
    await limited(messenger.messages.move(ids, await destination(group[0])));
    group.forEach(({ ticket }) => outcomes.done.add(ticket));
  } catch (error) {
    console.warn(error);
    // A move that may yet happen stays open in the journal, and the host looks for its messages.
    if (!(error instanceof NoAnswer)) {
      ids.forEach((id) => own.moves.delete(id));
      group.forEach(({ ticket }) => outcomes.failed.add(ticket));
    }
  }
}

/**
 * On a busy connection a move overtakes the change of keywords before it, so the message is labelled again.
 * @param {Action} action
 * @param {number} id The message's new one.
 */
export function landed(action, id) {
  label({ ...action, id }).catch(console.warn);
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
  // Each name gets longer than the last, so that a slow server is not given them all.
  for (const [index, name] of move.names.entries()) {
    if (!id) {
      messenger.folders.create(rootFolder.id, name).catch(console.warn);
    }
    for (const deadline = Date.now() + CREATION_MS * 4 ** index; !id && Date.now() < deadline; id = await find()) {
      await sleep(200);
    }
  }
  return id ?? Promise.reject(new Error("No folder for spam could be created."));
}
