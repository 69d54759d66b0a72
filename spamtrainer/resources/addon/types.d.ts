// What the host sends. spamtrainer/thunderbird/requests.py declares what it accepts.

type Label = "ham" | "spam";
type Header = messenger.messages.MessageHeader;

/** What to do to one message. */
interface Action {
  id: number;
  junk: boolean | null;
  /** Those to add or remove. */
  tags: Record<string, boolean>;
  /** A folder's id, or the names to try in creating one. */
  move: string | { account: string; names: string[] } | null;
  /** The move's number in the journal. */
  ticket: number;
}

/** Any reply may ask for these. */
interface Orders {
  actions?: Action[];
  /** Messages to send back whole, in this request. */
  read?: { ids: number[]; op: string };
  notices?: string[];
}

interface Watch {
  folder: string;
  role: "inbox" | "junk" | "sent";
  /** Whether the host has yet to hear what was there at the start. */
  baseline: boolean;
  since: number;
}

interface Lesson {
  folder: string;
  label: Label | null;
  /** How many of the newest messages to take; null for all. */
  limit: number | null;
}

interface Errands {
  errand: number;
  lessons: Lesson[];
  find: { folder: string; message_id: string }[];
  /** Whether the window has changed which accounts are filtered. */
  stale: boolean;
}

interface JobState {
  title: string;
  text: string;
  done: number;
  total: number;
  phase: "working" | "asking" | "finished";
}

interface Verdict {
  kind: Label | "unsure";
  headline: string;
  notes: string[];
  clues: { text: string; origin: string; weight: number; ham: number; spam: number }[];
}

interface Status {
  connection: string;
  ham: number;
  spam: number;
  notes: string[];
  accounts: { key: string; name: string; filtered: boolean; warnings: string[] }[];
}
