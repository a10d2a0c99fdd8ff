// Joins the parts of the survey's page.

import { EntryForm } from "./entry.js";
import { followRecord } from "./live.js";
import { Outbox } from "./outbox.js";
import { RegionView } from "./region.js";

const form = document.getElementById("by-hand");
const confirmation = form.querySelector("output");
const entry = new EntryForm(form);
const regionView = new RegionView(document.getElementById("region"), form.elements.region);
const outbox = new Outbox(form.action, form.dataset.project);
let taken = null;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function described({ location, path_mm, time_us, velocity_m_s, rebound }) {
  if (rebound && !time_us && !velocity_m_s) return `${location}, rebound ${rebound}`;
  const { pathUnit, velocityUnit } = document.getElementById("by-hand").dataset;
  const timed = `${path_mm} ${pathUnit} in ${time_us} µs`;
  return `${location}, ${time_us ? timed : `${velocity_m_s} ${velocityUnit}`}`;
}

function edit(refused) {
  if (entry.hasShot) {
    entry.showProblem("First store or clear the reading that you are typing.");
    return;
  }
  entry.giveBack(refused);
  outbox.remove(refused);
}

function waitingNotice(waiting) {
  const reading = described(waiting.values);
  if (!waiting.error) {
    const words = outbox.isUnanswered
      ? `Not stored yet: ${reading}. This page keeps trying until the station answers.`
      : `Saving ${reading}…`;
    return element("p", { className: "notice" }, words);
  }
  const button = (words, onclick) =>
    element("button", { type: "button", className: "quiet", onclick }, words);
  return element(
    "div",
    { className: "notice alarm" },
    `Not stored: ${reading}. ${waiting.error}`,
    element(
      "div",
      { className: "choices" },
      button("Edit it", () => edit(waiting)),
      button("Discard it", () => outbox.remove(waiting)),
    ),
  );
}

let listed = "";
outbox.addEventListener("change", () => {
  const state = JSON.stringify([outbox.entries, outbox.isUnanswered]);
  if (state === listed) return;
  listed = state;
  document.getElementById("waiting").replaceChildren(...outbox.entries.map(waitingNotice));
});

outbox.addEventListener("stored", ({ detail }) => {
  confirmation.value = detail.stored;
  confirmation.className = `notice ${detail.look}`;
  const isOnAnotherMap = document.getElementById("map")?.dataset.address !== detail.region;
  if (isOnAnotherMap && form.elements.region.value === detail.values.region) {
    regionView.show(detail.region);
  }
});

outbox.addEventListener("refused", ({ detail }) => {
  confirmation.value = confirmation.className = "";
  if (entry.isAsLeftBy(detail.values)) edit(detail);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const isSecondTap = taken && entry.isAsLeftBy(taken);
  if (isSecondTap) return;
  confirmation.value = confirmation.className = "";
  taken = entry.take();
  outbox.add(taken);
});

document.getElementById("store").disabled = false;
outbox.send();
followRecord(document.getElementById("latest"), () => regionView.redraw());
