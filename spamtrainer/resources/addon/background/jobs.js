// Training from whole folders and sorting them, with progress.

import { ask, host, HostDown, persist } from "./host.js";
import { batches, listed, read, size } from "./mail.js";
import { consult } from "./orders.js";
import { inTurn } from "./turns.js";
import { sleep } from "./waiting.js";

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
   * @param {Label | null} label What to train them as; null to sort them.
   * @param {string[]} folders
   */
  async run(label, folders) {
    const what = { kind: label ? "train" : "sort", label };
    const lessons = folders.map((folder) => ({ folder, label, limit: null }));
    const text = await persist(() => this.#work(what, lessons)).catch((error) => error.message);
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
    const { job, question } = await ask("begin", { ...what, folders: lessons.map(({ folder }) => folder) });
    if (!question || (await this.#confirm(question))) {
      await this.#gather(job, lessons);
    }
    const reply = await this.#finish({ job });
    return (reply.question ? await this.#finish({ job, agreed: await this.#confirm(reply.question) }) : reply).summary;
  }

  /** @param {string} text */
  #confirm(text) {
    Object.assign(this.state, { text, phase: "asking" });
    return this.#answer.promise;
  }

  /**
   * @param {number} job
   * @param {Lesson[]} lessons
   */
  async #gather(job, lessons) {
    Object.assign(this.state, { text: "Listing the messages…", phase: "working" });
    const lists = await Promise.all(lessons.map(newest));
    const total = lists.flat().length;
    let done = 0;
    let gathering = Promise.resolve();
    for (const [index, { label }] of lessons.entries()) {
      for (const batch of batches(lists[index])) {
        if (this.#stopped) {
          break;
        }
        const text = `Reading message ${(done + 1).toLocaleString()} of ${total.toLocaleString()}…`;
        Object.assign(this.state, { text, done, total });
        // Thunderbird reads one batch while the host works on the one before.
        const [messages] = await Promise.all([read(batch), gathering]);
        gathering = ask("gather", { job, label, messages, total }).then(({ stop }) => {
          this.#stopped ||= stop;
        });
        done += batch.length;
      }
    }
    await gathering;
  }

  /** @param {object} fields */
  #finish(fields) {
    Object.assign(this.state, { text: "Finishing…", total: 0, phase: "working" });
    return inTurn(async () => {
      host.onProgress = (activity, done, total) => Object.assign(this.state, { text: `${activity}…`, done, total });
      try {
        return await consult("finish", { ...fields, stopped: this.#stopped });
      } finally {
        host.onProgress = () => {};
      }
    });
  }
}

/**
 * Thunderbird may know nothing of a server's folder until it has shown it, and has no other way to be asked.
 * @param {string} folder
 */
async function synchronise(folder) {
  const { accountId = "" } = await messenger.folders.get(folder, false);
  if (["local", "pop3"].includes((await messenger.accounts.get(accountId, false))?.type ?? "")) {
    return;
  }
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
  const messages = await listed(folder);
  messages.sort((a, b) => Number(b.date) - Number(a.date));
  return messages.slice(0, limit ?? Infinity);
}

messenger.windows.onRemoved.addListener((id) => {
  const name = windows.get(id) ?? "";
  jobs.get(name)?.answer(false);
  jobs.delete(name);
});
