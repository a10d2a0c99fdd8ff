// The card of one place. What is typed in it lasts, on this device and for this record's project.

export const nameKey = (name) => name.trim().replace(/\s+/g, " ").toLowerCase();

// A7 is followed by A8, and P09 by P10. A name that ends in no number has no successor.
export function nextLocation(location) {
  const [, start, digits] = location.trim().match(/^(.*?)(\d{1,9})$/) ?? [];
  return digits ? start + String(Number(digits) + 1).padStart(digits.length, "0") : "";
}

const valueOf = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value);

export class Card extends EventTarget {
  #form;
  #fields;
  #storageName;
  #ofRegions = {}; // the age and the like, by region
  #setAside = null; // the user's own card, while an earlier one is corrected

  constructor(form) {
    super();
    this.#form = form;
    this.#fields = [...form.querySelectorAll(":is(input, select)[name]:not([type=hidden])")];
    this.#storageName = `pulsecrete:${form.dataset.owner}:card`;
    this.#restore();
    form.addEventListener("input", ({ target }) => {
      if (target.name === "region") this.#fill(this.#ofRegion(target.value));
      if (target.name !== "as_read") this.#clearProblem();
      this.#changed();
    });
  }

  get values() {
    return Object.fromEntries(this.#fields.map((field) => [field.name, valueOf(field)]));
  }

  get hasReading() {
    const { values } = this;
    const typed = [...this.#form.querySelectorAll("#times input, #impacts input")];
    return typed.some(({ value }) => value.trim()) || Boolean(values.rebound || values.velocity_m_s);
  }

  get isCorrecting() {
    return Boolean(this.#setAside);
  }

  // For a region or an element that the record now knows by another name.
  rename(names) {
    this.#fill(names);
    this.#changed();
  }

  // Hands the place over, and is ready for the next at once.
  take(movesOn) {
    const { values } = this;
    if (this.isCorrecting) {
      this.resume();
    } else {
      const location = movesOn ? nextLocation(values.location) : values.location;
      this.#show({ ...values, ...this.#blank("place"), location });
    }
    const { location, path_mm, time_us, R1 } = this.#form.elements;
    const isHammerAlone = values.R1 && !values.time_us;
    const first = movesOn ? (isHammerAlone ? R1 : time_us) : path_mm;
    (location.value ? first : location).focus({ preventScroll: true });
    return values;
  }

  showRefused({ values, error, field, may_insist }, keepsOwn) {
    if (keepsOwn) this.#setAside = this.values;
    this.#show(values);
    this.showProblem(`Not stored. ${error}`, field);
    this.#form.querySelector("#insist").hidden = !may_insist;
  }

  resume() {
    const own = this.#setAside;
    this.#setAside = null;
    this.#show(own);
  }

  showProblem(words, name) {
    this.#clearProblem();
    const field = this.#form.elements[name] ?? this.#form.elements.time_us;
    const message = document.createElement("p");
    Object.assign(message, { id: "problem", className: "problem", role: "alert", textContent: words });
    (field.closest(".fields, fieldset") ?? field).after(message);
    field.closest("details")?.setAttribute("open", "");
    field.ariaInvalid = "true";
    field.setAttribute("aria-describedby", message.id);
    field.focus();
  }

  #clearProblem() {
    this.#form.querySelector("#problem")?.remove();
    this.#form.querySelector("#insist").hidden = true;
    this.#form.elements.as_read.checked = false;
    for (const field of this.#fields) {
      field.ariaInvalid = null;
      field.removeAttribute("aria-describedby");
    }
  }

  #fieldsOf(owner) {
    return this.#fields.filter((field) => field.closest(`[data-of=${owner}]`));
  }

  #blank(owner) {
    return Object.fromEntries(this.#fieldsOf(owner).map(({ name }) => [name, ""]));
  }

  #ofRegion(name) {
    return { ...this.#blank("region"), ...this.#ofRegions[nameKey(name)] };
  }

  #fill(values) {
    for (const field of this.#fields) {
      if (field.name in values && field.type !== "checkbox") field.value = values[field.name];
    }
  }

  #show(values) {
    this.#fill(values);
    this.#clearProblem();
    this.#changed();
  }

  #restore() {
    const kept = JSON.parse(localStorage.getItem(this.#storageName)) ?? {};
    this.#ofRegions = kept.ofRegions ?? {};
    this.#setAside = kept.setAside ?? null;
    for (const field of this.#fields) {
      const isTypedAlready = field.value !== (field.defaultValue ?? "");
      const value = kept.values?.[field.name];
      if (value && !isTypedAlready) this.#fill({ [field.name]: value });
    }
    this.#changed();
  }

  #changed() {
    const { values } = this;
    if (!this.isCorrecting) {
      const stated = this.#fieldsOf("region").filter(valueOf).map(({ name, value }) => [name, value]);
      this.#ofRegions[nameKey(values.region)] = stated.length ? Object.fromEntries(stated) : undefined;
    }
    const kept = { values, ofRegions: this.#ofRegions, setAside: this.#setAside };
    localStorage.setItem(this.#storageName, JSON.stringify(kept));
    this.#form.querySelector("#editing").hidden = !this.isCorrecting;
    this.#showFolded();
    this.dispatchEvent(new Event("change"));
  }

  // No value may be in force out of sight.
  #showFolded() {
    const inForce = this.#fields
      .filter((field) => field.closest("details") && field.value.trim())
      .map((field) => {
        const label = field.closest("label").firstChild.textContent;
        return `${label}: ${field.selectedOptions?.[0].text ?? field.value}`;
      });
    const line = this.#form.querySelector("#in-force");
    line.hidden = !inForce.length;
    line.textContent = inForce.join(" · ");
  }
}
