// Noticing what the person does with Thunderbird's own Junk button, and by moving mail.
//
// Thunderbird's events do not say who made a change: a person, its filter, a rule or another client.
// A person acts on the messages that are selected or open, and the others do not.

import { arriving } from "./arrivals.js";
import { all, batches, describe, HEADERS_AT_ONCE } from "./mail.js";
import { consult, landed, own } from "./orders.js";
import { queue } from "./turns.js";
import { sleep } from "./waiting.js";

// Moving a message moves the selection on, before the event comes.
const AFTERGLOW_MS = 5000;
const PAUSE_MS = 400;

/** @typedef {{ ids: Promise<Set<number>>, until: number }} Selection */
/** @type {Map<string, Selection>} */
const current = new Map();
/** @type {Selection[]} */
let recent = [];

/**
 * @param {string} place
 * @param {unknown} list
 */
function select(place, list) {
  const before = current.get(place);
  if (before) {
    recent = [...recent.filter(({ until }) => until > Date.now()), { ...before, until: Date.now() + AFTERGLOW_MS }];
  }
  const ids = all(list).then((messages) => new Set(messages.map(({ id }) => id)));
  current.set(place, { ids, until: Infinity });
}

/** The ids of the messages that the person has in hand, as sets. */
function inHand() {
  const selections = [...current.values(), ...recent].filter(({ until }) => until > Date.now());
  return Promise.all(selections.map(({ ids }) => ids));
}

messenger.mailTabs.onSelectedMessagesChanged.addListener((tab, list) => select(`list ${tab.id}`, list));
messenger.messageDisplay.onMessagesDisplayed.addListener((tab, list) => select(`pane ${tab.id}`, list));
messenger.tabs.onRemoved.addListener((id) => {
  select(`list ${id}`, { messages: [] });
  select(`pane ${id}`, { messages: [] });
});

/** @type {Promise<object>[]} */
const changes = [];
let pause = 0;
/** The looks at selections that are under way. @type {Map<Set<number>, Promise<PromiseSettledResult<Header>[]>>} */
const looks = new Map();

messenger.messages.onUpdated.addListener((message, { junk }) => {
  if (junk === undefined) {
    return;
  }
  const ours = own.junk.get(message.id) === junk;
  own.junk.delete(message.id);
  if (ours) {
    return;
  }
  const early = arriving.has(message.id);
  const change = inHand().then(async (sets) => {
    const selections = sets.filter((ids) => ids.has(message.id));
    const alike = await Promise.all(selections.map((ids) => allAlike(ids, junk)));
    await sleep(PAUSE_MS); // new mail is announced a little late
    const selected = alike.includes(true);
    return { message: { ...describe(message), junk }, selected, arriving: early || arriving.has(message.id) };
  });
  // The host judges a burst as a whole.
  changes.push(change);
  clearTimeout(pause);
  pause = setTimeout(reportChanges, PAUSE_MS);
});

/**
 * A click changes all of a selection at once, and a filter that is run on it goes one by one.
 * @param {Set<number>} ids
 * @param {boolean} junk
 */
async function allAlike(ids, junk) {
  const look = looks.get(ids) ?? Promise.allSettled([...ids].map((id) => messenger.messages.get(id)));
  looks.set(ids, look);
  const results = await look;
  looks.delete(ids);
  return results.every((result) => result.status === "rejected" || result.value.junk === junk);
}

async function reportChanges() {
  for (const batch of batches(await Promise.all(changes.splice(0)), HEADERS_AT_ONCE)) {
    queue(() => consult("junked", { changes: batch }));
  }
}

/**
 * @param {unknown} sourceList
 * @param {unknown} targetList
 * @param {boolean} copied
 */
async function reportMoves(sourceList, targetList, copied) {
  const [sets, sources, targets] = await Promise.all([inHand(), all(sourceList), all(targetList)]);
  const byMessageId = new Map(sources.map((source) => [source.headerMessageId, source]));
  /** @type {Map<string, Action>} */
  const ours = new Map();
  for (const { id, headerMessageId } of sources) {
    const action = own.moves.get(id);
    if (action) {
      own.moves.delete(id);
      ours.set(headerMessageId, action);
    }
  }
  const moves = targets.map((target) => {
    const source = byMessageId.get(target.headerMessageId);
    const action = ours.get(target.headerMessageId);
    if (action) {
      landed(action, target.id);
    }
    return {
      message: describe(target),
      source: source?.folder?.id ?? "",
      selected: !action && sets.some((ids) => ids.has(source?.id ?? 0)),
      arriving: arriving.has(source?.id ?? 0),
    };
  });
  for (const batch of batches(moves, HEADERS_AT_ONCE)) {
    queue(() => consult("moved", { moves: batch, total: moves.length, copied }));
  }
}

messenger.messages.onMoved.addListener((sources, targets) => reportMoves(sources, targets, false));
messenger.messages.onCopied.addListener((sources, targets) => reportMoves(sources, targets, true));
