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

export async function followRecord(latest, onChange) {
  const warning = document.getElementById("link");
  let shown = Number(latest.dataset.revision);
  for (;;) {
    try {
      const signal = AbortSignal.timeout(30_000);
      const { revision } = await (await fetch(`/api/revision?after=${shown}`, { signal })).json();
      if (revision === shown) {
        await pause(100);
      } else {
        (await fetchPart(latest.dataset.source))(latest);
        shown = revision;
        onChange();
      }
      warning.hidden = true;
    } catch {
      warning.hidden = false;
      shown = -1;
      await pause(1000);
    }
  }
}
