// The card's region and element: the list to choose from, and names that change on the record.

import { nameKey } from "./card.js";

const NEW = "\n"; // the list's last choice, which no element can be called
const named = (list, name) => list?.find((each) => nameKey(each.name) === nameKey(name));
const sameAs = (list, old) => list?.find((each) => each.id === old?.id);

export class Names {
  #form;
  #card;
  #list;
  #storageName;
  #regions;
  #isNamingElement = false;
  #pending;

  // `pending` gives the values of the places that are not stored yet.
  constructor(form, card, pending) {
    this.#form = form;
    this.#card = card;
    this.#pending = pending;
    this.#list = form.querySelector("#elements select");
    this.#storageName = `pulsecrete:${form.dataset.owner}:names`;
    this.#regions = JSON.parse(localStorage.getItem(this.#storageName)) ?? [];
    const { element } = form.elements;
    this.#list.addEventListener("input", () => {
      this.#isNamingElement = this.#list.value === NEW;
      element.value = this.#isNamingElement ? "" : this.#list.value;
      this.#offer();
      if (this.#isNamingElement) element.focus();
    });
    element.addEventListener("blur", () => {
      this.#isNamingElement = false;
      this.#offer();
    });
    card.addEventListener("change", () => this.#offer());
  }

  // Each region has an id, a name and its elements, which have ids and names too.
  update(regions) {
    const { region, element } = this.#card.values;
    const before = named(this.#regions, region);
    const now = sameAs(regions, before);
    const elementNow = sameAs(now?.elements, named(before?.elements, element));
    const isFirst = !region && !this.#regions.length && regions.length && !this.#card.hasReading;
    const isBeingTyped = this.#form.elements.region === document.activeElement;
    this.#regions = regions;
    localStorage.setItem(this.#storageName, JSON.stringify(regions));
    if (now && now.name !== before.name) this.#card.rename({ region: now.name });
    if (elementNow && nameKey(elementNow.name) !== nameKey(element)) {
      this.#card.rename({ element: elementNow.name });
    }
    if (isFirst && !isBeingTyped && !this.#pending().length) {
      this.#card.rename({ region: regions[0].name }); // as an instrument has named it
    }
    this.#offer();
  }

  #offer() {
    const { region, element } = this.#card.values;
    const names = new Set([
      "",
      ...(named(this.#regions, region)?.elements ?? []).map(({ name }) => name),
      ...this.#pending()
        .filter((values) => nameKey(values.region) === nameKey(region))
        .map((values) => values.element),
      element,
    ]);
    const options = [...names].map((name) => new Option(name || "none", name));
    options.push(new Option("New element…", NEW));
    // An open list would close if it were replaced.
    const spelt = (choices) => JSON.stringify([...choices].map(({ value }) => value));
    if (spelt(options) !== spelt(this.#list.options)) this.#list.replaceChildren(...options);
    this.#list.value = element;
    this.#list.closest("label").hidden = this.#isNamingElement;
    this.#form.elements.element.closest("label").hidden = !this.#isNamingElement;
  }
}
