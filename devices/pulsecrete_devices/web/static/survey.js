// Joins the parts of the survey's page.

import { Card } from "./card.js";
import { followRecord, stayIfOutOfReach } from "./live.js";
import { Names } from "./names.js";
import { Outbox } from "./outbox.js";
import { RegionView } from "./region.js";
import { checkWhileTyped, moveOnWhenTyped } from "./typing.js";
import { listWaiting } from "./waiting.js";

const form = document.getElementById("by-hand");
const latest = document.getElementById("latest");
const confirmation = form.querySelector("output");
const card = new Card(form);
const outbox = new Outbox(form.action, form.dataset.owner);
const names = new Names(form, card, () => outbox.entries.map(({ values }) => values));
const readNames = () => names.update(JSON.parse(document.getElementById("regions").dataset.names));
readNames();
const regionView = new RegionView(document.getElementById("region"), form.elements.region, readNames);

let last = {}; // the last place's key, and the card as that place left it
const isUntouched = () => last.left === JSON.stringify(card.values);

function edit(refused, keepsOwn = true) {
  if (card.isCorrecting) {
    card.showProblem("First store or discard the place that you are correcting.");
    return;
  }
  card.showRefused(refused, keepsOwn);
  outbox.remove(refused);
}

outbox.addEventListener("stored", ({ detail }) => {
  confirmation.value = detail.stored;
  confirmation.className = `notice ${detail.look}`;
  const { region, element } = card.values;
  if (region !== detail.values.region) return;
  regionView.show(detail.map_address);
  if (element === detail.values.element) card.rename({ region: detail.region, element: detail.element });
});

outbox.addEventListener("refused", ({ detail }) => {
  confirmation.value = confirmation.className = "";
  if (detail.key === last.key && isUntouched()) edit(detail, last.wasCorrection);
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const isSecondTap = isUntouched() && (last.wasCorrection || !card.hasReading);
  if (isSecondTap && performance.now() - last.at < 1000) return;
  if (!card.hasReading) {
    card.showProblem("Give a time, or the hammer's impacts.");
    return;
  }
  confirmation.value = confirmation.className = "";
  const { project, pathUnit, velocityUnit } = form.dataset;
  const wasCorrection = card.isCorrecting;
  const values = card.take(event.submitter?.id !== "stay");
  const key = outbox.add({ values, project, units: { path: pathUnit, velocity: velocityUnit } });
  last = { key, wasCorrection, left: JSON.stringify(card.values), at: performance.now() };
});

form.querySelector("#editing button").addEventListener("click", () => card.resume());
moveOnWhenTyped(form);
checkWhileTyped(form, card);
listWaiting(outbox, edit);
for (const button of form.querySelectorAll("#moves button")) button.disabled = false;
outbox.send();
stayIfOutOfReach(latest);
followRecord(latest, () => regionView.redraw());
