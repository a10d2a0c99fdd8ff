// The map follows the card's region. Looking at another map never changes the card.

import { fetchPart, pause } from "./live.js";

export class RegionView {
  #part;
  #onDrawn;
  #query = new URLSearchParams(location.search);
  #isStale = false;
  #isBusy = false;
  #endRest = () => {};

  constructor(part, box, onDrawn) {
    this.#part = part;
    this.#onDrawn = onDrawn;
    const isChosen = this.#query.has("region") || this.#query.has("name");
    if (isChosen || box.value === box.defaultValue) this.#keepToMap();
    else this.#showNamed(box.value);
    box.addEventListener("input", () => this.#showNamed(box.value));
    part.addEventListener("click", (event) => {
      const link = event.target.closest("a[data-map]");
      if (!link) return;
      event.preventDefault();
      const { searchParams } = new URL(link.href);
      for (const name of ["by", "region"]) this.#query.set(name, searchParams.get(name));
      this.#changed();
    });
    addEventListener("resize", () => this.#sayIfWide());
    this.#sayIfWide();
  }

  show(address) {
    if (this.#query.get("region") === address) return;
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
        this.#keepToMap();
        this.#sayIfWide();
        this.#onDrawn();
      } catch {
        this.#isStale = true;
      }
      this.#part.ariaBusy = null;
      await new Promise((resolve) => {
        this.#endRest = resolve;
        pause(Math.max(400, 3 * (performance.now() - start))).then(resolve);
      });
    }
    this.#isBusy = false;
  }

  #showNamed(name) {
    this.#query.delete("region");
    this.#query.set("name", name);
    this.#changed();
  }

  // From now on, even if the region is renamed or an instrument moves on to another.
  #keepToMap() {
    const map = this.#part.querySelector("#map");
    if (!map) return;
    this.#query.set("region", map.dataset.address);
    this.#query.set("name", map.dataset.name);
    this.#keepInAddress();
  }

  #sayIfWide() {
    const grids = [...this.#part.querySelectorAll(".grid")];
    const hint = this.#part.querySelector(".scrolls");
    if (hint) hint.hidden = !grids.some((grid) => grid.scrollWidth > grid.clientWidth + 1);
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
