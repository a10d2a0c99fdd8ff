// The form for a reading. What is typed in it lasts, on this device and for this project.

const NAMES_OF_A_PLACE = ["location", "element", "region", "specimen"];

export class EntryForm {
  #form;
  #fields;
  #storageName;
  #ofOneShot;
  #ofOnePlace;
  #lastSent = {};

  constructor(form) {
    this.#form = form;
    this.#fields = [...form.querySelectorAll("label > :is(input, select)")];
    this.#storageName = `pulsecrete:${form.dataset.project}:form`;
    this.#ofOneShot = form.dataset.ofOneShot.split(" ");
    this.#ofOnePlace = form.dataset.ofOnePlace.split(" ");
    this.#restore();
    form.addEventListener("input", ({ target }) => {
      if (NAMES_OF_A_PLACE.includes(target.name)) this.#leavePlace();
      if (target.ariaInvalid) this.#clearProblem();
      this.#remember();
    });
  }

  get values() {
    return Object.fromEntries(this.#fields.map(({ name, value }) => [name, value]));
  }

  get hasShot() {
    return this.#ofOneShot.some((name) => this.values[name].trim());
  }

  // Whether nothing has been typed since these values were taken.
  isAsLeftBy(values) {
    const isKept = ({ name, value }) => value === (this.#ofOneShot.includes(name) ? "" : values[name]);
    return this.#fields.every(isKept);
  }

  // Hands the reading over, and is ready for the next at once.
  take() {
    const { values } = this;
    this.#lastSent = values;
    for (const name of this.#ofOneShot) this.#form.elements[name].value = "";
    this.#clearProblem();
    this.#remember();
    this.#form.elements.location.focus({ preventScroll: true });
    this.#form.elements.location.select();
    return values;
  }

  giveBack({ values, error, field }) {
    const { region } = this.#form.elements;
    const isOtherRegion = region.value !== values.region;
    for (const each of this.#fields) each.value = values[each.name] ?? "";
    this.#lastSent = {};
    if (isOtherRegion) region.dispatchEvent(new Event("input"));
    this.#remember();
    this.showProblem(`Not stored. ${error}`, field);
  }

  showProblem(words, name) {
    this.#clearProblem();
    const field = this.#form.elements[name] ?? this.#form.elements.time_us;
    const message = document.createElement("p");
    Object.assign(message, { id: "problem", className: "problem", role: "alert", textContent: words });
    field.closest("label").after(message);
    field.closest("details")?.setAttribute("open", "");
    field.ariaInvalid = "true";
    field.setAttribute("aria-describedby", message.id);
    field.focus();
  }

  #clearProblem() {
    this.#form.querySelector("#problem")?.remove();
    for (const field of this.#fields) {
      field.ariaInvalid = null;
      field.removeAttribute("aria-describedby");
    }
  }

  // A position or nearby steel belongs to the place that it was sent with, and not to the next.
  #leavePlace() {
    for (const field of this.#fields) {
      const isOwn = this.#ofOnePlace.includes(field.name);
      if (isOwn && field.value === this.#lastSent[field.name]) field.value = "";
    }
    this.#lastSent = {};
  }

  #restore() {
    const { values = {}, lastSent = {} } = JSON.parse(localStorage.getItem(this.#storageName)) ?? {};
    this.#lastSent = lastSent;
    for (const field of this.#fields) {
      const isTypedAlready = field.value !== (field.defaultValue ?? "");
      if (values[field.name] && !isTypedAlready) field.value = values[field.name];
    }
    this.#showFolded();
  }

  #remember() {
    const kept = { values: this.values, lastSent: this.#lastSent };
    localStorage.setItem(this.#storageName, JSON.stringify(kept));
    this.#showFolded();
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
