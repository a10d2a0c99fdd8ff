// Places on their way to one project of one record. They outlast the page, and a key stores each
// only once.

import { obstacleOf, pause } from "./live.js";

const PATIENCE_MS = 20_000;

export class Outbox extends EventTarget {
  #address;
  #prefix;
  #isSending = false;
  obstacle = ""; // why nothing can be sent now

  constructor(address, owner) {
    super();
    this.#address = address;
    this.#prefix = `pulsecrete:${owner}:outbox:`;
    addEventListener("storage", () => this.send()); // another tab has added or sent one
  }

  // In the order entered. One that the station has refused has an `error`.
  get entries() {
    return this.#all().filter(({ name }) => name.startsWith(this.#prefix));
  }

  get ofOthers() {
    return this.#all().filter(({ name }) => !name.startsWith(this.#prefix));
  }

  // Returns its key.
  add(content) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#keep({ ...content, key, turn: (this.entries.at(-1)?.turn ?? 0) + 1 });
    this.send();
    return key;
  }

  remove(entry) {
    localStorage.removeItem(entry.name);
    this.#announce();
  }

  async send() {
    this.#announce();
    if (this.#isSending) return;
    this.#isSending = true;
    for (let entry; (entry = this.entries.find(({ error }) => !error)); ) {
      const response = await this.#post(entry).catch(() => null);
      const answer = await response?.json().catch(() => null);
      // Only a refusal of the card itself names a field. After any other, it is sent again.
      const isAnswered = answer?.stored || answer?.field !== undefined;
      this.obstacle = isAnswered ? "" : obstacleOf(response);
      if (!isAnswered) {
        this.#announce();
        await pause(1000);
      } else if (answer.stored) {
        this.remove(entry);
        this.#announce("stored", { ...entry, ...answer });
      } else if (localStorage.getItem(entry.name)) {
        this.#keep({ ...entry, ...answer });
        this.#announce("refused", { ...entry, ...answer });
      }
    }
    this.#isSending = false;
  }

  #all() {
    return Object.keys(localStorage)
      .filter((name) => /^pulsecrete:.*:outbox:/.test(name))
      .map((name) => ({ ...JSON.parse(localStorage.getItem(name)), name }))
      .sort((first, second) => first.turn - second.turn);
  }

  #post({ key, values }) {
    return fetch(this.#address, {
      method: "POST",
      body: new URLSearchParams({ ...values, key }),
      headers: { Accept: "application/json" },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
  }

  #keep(entry) {
    localStorage.setItem(this.#prefix + entry.key, JSON.stringify(entry));
    this.#announce();
  }

  #announce(type = "change", detail = null) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
