// Waiting, but not for ever.

const PATIENCE_MS = 120_000;

/** The call may have been carried out all the same. */
export class NoAnswer extends Error {}

/** @param {number} ms */
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

/**
 * Thunderbird never answers some calls when a server stops answering.
 * @template T
 * @param {Promise<T>} call
 * @returns {Promise<T>}
 */
export function limited(call) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new NoAnswer("Thunderbird did not answer.")), PATIENCE_MS);
    call.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
