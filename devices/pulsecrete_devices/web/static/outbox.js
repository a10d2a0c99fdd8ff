// Readings on their way to the station. They outlast the page, and a key stores each only once.

import { pause } from "./live.js";

const PATIENCE_MS = 20_000;
const isFinal = (status) => status === 507 || (status < 500 && status !== 429);

export class Outbox extends EventTarget {
  #address;
  #prefix;
  #isSending = false;
  isUnanswered = false;

  constructor(address, project) {
    super();
    this.#address = address;
    this.#prefix = `pulsecrete:${project}:outbox:`;
    addEventListener("storage", () => this.#announce()); // another tab has sent one
  }

  // In the order entered. One that the station has refused has an `error`.
  get entries() {
    return Object.keys(localStorage)
      .filter((name) => name.startsWith(this.#prefix))
      .map((name) => JSON.parse(localStorage.getItem(name)))
      .sort((first, second) => first.turn - second.turn);
  }

  add(values) {
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    this.#keep({ key, turn: (this.entries.at(-1)?.turn ?? 0) + 1, values });
    this.send();
  }

  remove(entry) {
    localStorage.removeItem(this.#prefix + entry.key);
    this.#announce();
  }

  async send() {
    this.#announce();
    if (this.#isSending) return;
    this.#isSending = true;
    for (let entry; (entry = this.entries.find(({ error }) => !error)); ) {
      const answer = await this.#post(entry).catch(() => null);
      this.isUnanswered = !answer;
      if (!answer) {
        this.#announce();
        await pause(1000);
      } else if (answer.stored) {
        this.remove(entry);
        this.#announce("stored", { ...entry, ...answer });
      } else {
        this.#keep({ ...entry, ...answer });
        this.#announce("refused", { ...entry, ...answer });
      }
    }
    this.#isSending = false;
  }

  async #post({ key, values }) {
    const response = await fetch(this.#address, {
      method: "POST",
      body: new URLSearchParams({ ...values, key }),
      headers: { Accept: "application/json" },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    return isFinal(response.status) ? response.json() : null;
  }

  #keep(entry) {
    localStorage.setItem(this.#prefix + entry.key, JSON.stringify(entry));
    this.#announce();
  }

  #announce(type = "change", detail = null) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
