// The connection to the Python host, which is started again whenever it ends.

const NAME = "spamtrainer";
const PROTOCOL = 1;
const SILENCE_MS = 120_000;
// Thunderbird puts a background page to sleep after 30 idle seconds.
const LONGEST_WAIT_MS = 15_000;
const REPAIR =
  "Mail is left alone until it is back. To repair it, run “spamtrainer thunderbird install”, " +
  "or install the add-on again from spamtrainer’s Settings.";

export class HostDown extends Error {}

export const host = {
  /** Why the host cannot be used; empty if it can, or is only restarting. */
  problem: "",
  readLimit: 0,
  /** Runs on each connection, before any waiting work. */
  onConnected: async () => {},
  onProblem: () => {},
  /** @type {(activity: string, done: number, total: number) => void} */
  onProgress: () => {},
};

/** @type {messenger.runtime.Port | null} */
let port = null;
/** @type {Map<number, PromiseWithResolvers<any>>} */
const waiting = new Map();
/** @type {PromiseWithResolvers<void>} */
let ready = Promise.withResolvers();
let serial = 0;
let failures = 0;
let watchdog = 0;

/**
 * @param {string} op
 * @returns {Promise<any>}
 */
export function ask(op, fields = {}) {
  if (!port) {
    return Promise.reject(new HostDown(host.problem || "spamtrainer is restarting."));
  }
  const reply = Promise.withResolvers();
  port.postMessage({ serial: ++serial, op, ...fields });
  waiting.set(serial, reply);
  if (waiting.size === 1) {
    expectSound();
  }
  return reply.promise;
}

/**
 * Run work once the host is there, and from the start again if the host dies under it.
 * @template T
 * @param {() => Promise<T>} work
 */
export async function persist(work, attempts = 5) {
  for (let attempt = 1; ; attempt++) {
    await ready.promise;
    const used = port;
    try {
      return await work();
    } catch (error) {
      if (port && port === used) {
        throw error;
      }
      // Work that keeps killing the host must not hold up the rest.
      if (attempt === attempts) {
        throw new HostDown(`spamtrainer stopped in the middle of its work. ${REPAIR}`, { cause: error });
      }
    }
  }
}

export async function connect() {
  if (port) {
    return;
  }
  const opened = messenger.runtime.connectNative(NAME);
  port = opened;
  opened.onMessage.addListener(receive);
  opened.onDisconnect.addListener(() => drop(opened, `spamtrainer is missing or has stopped. ${REPAIR}`));
  try {
    const hello = await ask("hello", { protocol: PROTOCOL, profile: location.host });
    if (hello.protocol !== PROTOCOL) {
      throw new Error(
        hello.protocol < PROTOCOL
          ? "spamtrainer is older than its add-on, so mail is left alone: upgrade spamtrainer."
          : `This add-on is older than spamtrainer, so mail is left alone. ${hello.upgrade}`,
      );
    }
    host.readLimit = hello.readLimit;
    await host.onConnected();
    if (port === opened) {
      failures = 0;
      setProblem("");
      ready.resolve();
    }
  } catch (error) {
    drop(opened, /** @type {Error} */ (error).message);
  }
}

/** @param {any} reply */
function receive(reply) {
  const request = waiting.get(reply.serial);
  if (reply.progress) {
    host.onProgress(reply.progress.activity, reply.progress.done, reply.progress.total);
  } else if (reply.error) {
    request?.reject(new Error(reply.error));
  } else {
    request?.resolve(reply.result);
  }
  waiting.delete(reply.serial);
  expectSound();
}

function expectSound() {
  clearTimeout(watchdog);
  const watched = port;
  if (watched && waiting.size) {
    watchdog = setTimeout(() => drop(watched, `spamtrainer does not answer. ${REPAIR}`), SILENCE_MS);
  }
}

/**
 * @param {messenger.runtime.Port} lost
 * @param {string} reason
 */
function drop(lost, reason) {
  if (port !== lost) {
    return;
  }
  port = null;
  lost.disconnect();
  const before = ready;
  ready = Promise.withResolvers();
  before.resolve(ready.promise);
  waiting.forEach((request) => request.reject(new HostDown(reason)));
  waiting.clear();
  // One death that a restart cures is not worth an interruption.
  if (++failures > 1) {
    setProblem(reason);
  }
  setTimeout(connect, Math.min(250 * 2 ** failures, LONGEST_WAIT_MS));
}

/** @param {string} problem */
function setProblem(problem) {
  if (problem !== host.problem) {
    host.problem = problem;
    host.onProblem();
  }
}
