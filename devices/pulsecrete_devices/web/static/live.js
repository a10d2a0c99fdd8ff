// Keeps parts of the page up to date, without moving anything under a finger.

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const AFTER_TAP_MS = 150; // a tap's click comes a little after the finger lifts
const LONGEST_PRESS_MS = 5000; // in case the lift is never reported
let pressedUntil = 0;
addEventListener("pointerdown", () => { pressedUntil = performance.now() + LONGEST_PRESS_MS; });
for (const lift of ["pointerup", "pointercancel"]) {
  addEventListener(lift, () => { pressedUntil = performance.now() + AFTER_TAP_MS; });
}

// Nodes are changed and not replaced, so that they keep their scroll and their focus.
function update(parent, wanted) {
  const children = [...wanted.childNodes];
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(fresh);
    else if (old.isEqualNode(fresh)) return;
    else if (old.nodeName !== fresh.nodeName || !(old instanceof Element)) old.replaceWith(fresh);
    else {
      for (const name of old.getAttributeNames()) {
        if (!fresh.hasAttribute(name)) old.removeAttribute(name);
      }
      for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
      update(old, fresh);
    }
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

export async function fetchPart(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(60_000) });
  if (!response.ok) throw new Error(response.statusText);
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  while (performance.now() < pressedUntil) await pause(25);
  return (part) => update(part, template.content);
}

const OBSTACLES = {
  401: "You are signed out. Scan the station's QR code again.",
  412: "The station now runs another record. Start it on this one, or reload the page.",
};
export const obstacleOf = (response) => OBSTACLES[response?.status] ?? "The station does not answer.";

function warn(words) {
  Object.assign(document.getElementById("link"), { hidden: !words, textContent: words });
}

const ask = (address, patienceMs) =>
  fetch(address, { signal: AbortSignal.timeout(patienceMs) }).catch(() => null);

// A page that fails to load would take the card with it, so a link first asks for the station.
export function stayIfOutOfReach(latest) {
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[href]:not(.skip)");
    if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { href, title } = link;
    const response = await ask(latest.dataset.revisions, 4000);
    if (response?.ok) location.assign(href);
    else warn(`${title && `${title}. `}That page cannot be opened now. ${obstacleOf(response)}`);
  });
}

export async function followRecord(latest, onChange) {
  let shown = Number(latest.dataset.revision);
  let obstacle = "";
  for (;;) {
    const response = await ask(`${latest.dataset.revisions}&after=${shown}`, 30_000);
    try {
      if (!response.ok) throw new Error(response.statusText);
      const { revision } = await response.json();
      if (revision === shown) {
        await pause(100);
      } else {
        (await fetchPart(latest.dataset.source))(latest);
        shown = revision;
        onChange();
      }
      obstacle = "";
      warn("");
    } catch {
      if (obstacle !== obstacleOf(response)) {
        obstacle = obstacleOf(response);
        warn(`${obstacle} You can go on entering places.`);
      }
      shown = -1;
      await pause(1000);
    }
  }
}
