// Listing and reading mail for the host.

import { host } from "./host.js";
import { limited } from "./waiting.js";

const BATCH = 50;
export const HEADERS_AT_ONCE = 1000;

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

/**
 * A folder's messages, in large pages, since Thunderbird pauses after each.
 * @param {string} folderId
 */
export const listed = (folderId, criteria = {}) =>
  all(messenger.messages.query({ folderId, messagesPerPage: HEADERS_AT_ONCE, ...criteria }));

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
 * @param {(number | Header)[]} messages An id has its header read afresh.
 */
export async function read(messages) {
  const results = await Promise.allSettled(messages.map((message) => limited(readOne(message))));
  return results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

/** @param {number | Header} message */
async function readOne(message) {
  const id = typeof message === "number" ? message : message.id;
  // A File would be copied byte by byte, and then fetched from the other process in a second round trip.
  const raw = /** @type {string} */ (await messenger.messages.getRaw(id, { data_format: "BinaryString" }));
  const header = typeof message === "number" ? await messenger.messages.get(id) : message;
  return { ...describe(header), raw: btoa(raw.slice(0, host.readLimit)) };
}
