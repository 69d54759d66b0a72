// Training from whole folders and sorting them, with progress.

import { ask, host, HostDown, persist } from "./host.js";
import { all, batches, consult, inTurn, read, size, sleep } from "./mail.js";

/** @type {Map<string, Job>} */
export const jobs = new Map();
/** The name of the job in each window. @type {Map<number | undefined, string>} */
const windows = new Map();

export class Job {
  /** @type {PromiseWithResolvers<boolean>} */
  #answer = Promise.withResolvers();
  #stopped = false;

  /** @param {string} title */
  constructor(title) {
    /** @type {JobState} */
    this.state = { title, text: "Waiting for spamtrainer…", done: 0, total: 0, phase: "working" };
  }

  /** Show the job in a window of its own. Closing that window stops the job. */
  show() {
    const name = crypto.randomUUID();
    jobs.set(name, this);
    messenger.windows
      .create({ type: "popup", url: `/pages/job.html?${name}`, width: 480, height: 230 })
      .then(({ id }) => windows.set(id, name));
  }

  /** @param {boolean} yes No also stops the job. */
  answer(yes) {
    this.#stopped = !yes;
    this.#answer.resolve(yes);
  }

  /**
   * @param {"train" | "sort"} kind
   * @param {Lesson[]} lessons
   */
  async run(kind, lessons) {
    const text = await persist(() => this.#work({ kind }, lessons)).catch((error) => error.message);
    Object.assign(this.state, { text, phase: "finished" });
  }

  /**
   * Train for the trainer window. If the host dies, the next one hands the errand out again.
   * @param {number} errand
   * @param {Lesson[]} lessons
   */
  async runErrand(errand, lessons) {
    await persist(() => this.#work({ kind: "train", errand }, lessons), 1).catch(
      (error) => error instanceof HostDown || ask("abandon", { errand, reason: error.message }),
    );
  }

  /**
   * @param {object} what
   * @param {Lesson[]} lessons
   * @returns {Promise<string>}
   */
  async #work(what, lessons) {
    this.state.text = "Listing the messages…";
    const lists = await Promise.all(lessons.map(newest));
    const total = lists.flat().length;
    const job = await ask("begin", { ...what, total, folders: lessons.map(({ folder }) => folder) });
    let done = 0;
    for (const [index, { label }] of lessons.entries()) {
      for (const ids of batches(lists[index])) {
        if (this.#stopped) {
          break;
        }
        Object.assign(this.state, { text: `Reading message ${done + 1} of ${total}…`, done, total });
        const { stop } = await ask("gather", { job, label, messages: await read(ids) });
        this.#stopped ||= stop;
        done += ids.length;
      }
    }
    host.onProgress = (activity, done, total) => Object.assign(this.state, { text: `${activity}…`, done, total });
    let reply = await this.#finish({ job, stopped: this.#stopped });
    if (reply.question) {
      Object.assign(this.state, { text: reply.question, phase: "asking" });
      const agreed = await this.#answer.promise;
      reply = await this.#finish({ job, agreed, stopped: !agreed });
    }
    return reply.summary;
  }

  /** @param {object} fields */
  #finish(fields) {
    Object.assign(this.state, { text: "Finishing…", total: 0, phase: "working" });
    return inTurn(() => consult("finish", fields));
  }
}

/**
 * Thunderbird may know nothing of a server's folder until it has shown it, and has no other way to be asked.
 * @param {string} folder
 */
async function synchronise(folder) {
  const tab = await messenger.mailTabs.create({ displayedFolderId: folder });
  for (let known = 0, quiet = 0; quiet < (known ? 3 : 10); ) {
    await sleep(1000);
    const now = await size(folder);
    [known, quiet] = [now, now === known ? quiet + 1 : 0];
  }
  await messenger.tabs.remove(tab.tabId);
}

/** @param {Lesson} lesson */
async function newest({ folder, limit }) {
  if (!(await size(folder))) {
    await synchronise(folder).catch(console.warn);
  }
  const messages = await all(messenger.messages.query({ folderId: folder, messagesPerPage: 1000 }));
  messages.sort((a, b) => Number(b.date) - Number(a.date));
  return messages.slice(0, limit ?? Infinity).map(({ id }) => id);
}

messenger.windows.onRemoved.addListener((id) => {
  const name = windows.get(id) ?? "";
  jobs.get(name)?.answer(false);
  jobs.delete(name);
});
