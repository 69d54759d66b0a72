// Taking turns at the mail, and telling the person when a turn fails.

import { persist } from "./host.js";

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
