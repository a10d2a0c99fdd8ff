// The map and the form's Region box always name the same region.

import { fetchPart, pause } from "./live.js";

export class RegionView {
  #part;
  #box;
  #query = new URLSearchParams(location.search);
  #isStale = false;
  #isBusy = false;
  #endRest = () => {};

  constructor(part, box) {
    this.#part = part;
    this.#box = box;
    const isChosen = this.#query.has("region") || this.#query.has("name");
    if (box.value === box.defaultValue) this.#nameInBox();
    else if (isChosen && box !== document.activeElement) this.#nameInBox();
    else this.#followBox();
    box.addEventListener("input", (event) => event.detail?.isFromMap || this.#followBox());
    part.addEventListener("click", (event) => {
      const link = event.target.closest("a[data-map]");
      if (!link) return;
      event.preventDefault();
      const { searchParams } = new URL(link.href);
      this.#query.set("by", searchParams.get("by"));
      if (link.dataset.map) this.#setBox(link.dataset.map);
      this.show(searchParams.get("region"));
    });
  }

  show(address) {
    this.#query.set("region", address);
    this.#changed();
  }

  // The map is slower to draw than the readings, so it follows them at its own pace.
  async redraw() {
    this.#isStale = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    while (this.#isStale) {
      this.#isStale = false;
      const start = performance.now();
      const asked = String(this.#query);
      try {
        const updatePart = await fetchPart(`${this.#part.dataset.source}&${asked}`);
        if (asked !== String(this.#query)) continue;
        updatePart(this.#part);
        this.#part.ariaBusy = null;
        this.#nameInBox();
      } catch {
        this.#isStale = true;
      }
      await new Promise((resolve) => {
        this.#endRest = resolve;
        pause(Math.max(400, 3 * (performance.now() - start))).then(resolve);
      });
    }
    this.#isBusy = false;
  }

  #followBox() {
    this.#query.delete("region");
    this.#query.set("name", this.#box.value);
    this.#changed();
  }

  // The region may have been renamed, or be the first that an instrument has named.
  #nameInBox() {
    const map = this.#part.querySelector("#map");
    if (!map) {
      if (this.#query.has("name")) this.#setBox(this.#query.get("name"));
      return;
    }
    this.#query.set("region", map.dataset.address);
    if (this.#box !== document.activeElement) this.#setBox(map.dataset.name);
    this.#keepInAddress();
  }

  #setBox(name) {
    this.#query.set("name", name);
    if (this.#box.value === name) return;
    this.#box.value = name;
    this.#box.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: { isFromMap: true } }));
  }

  #changed() {
    this.#part.ariaBusy = "true";
    this.#keepInAddress();
    this.redraw();
    this.#endRest();
  }

  #keepInAddress() {
    const address = `/?${this.#query}${location.hash}`;
    if (!location.href.endsWith(address)) history.replaceState(null, "", address);
  }
}
