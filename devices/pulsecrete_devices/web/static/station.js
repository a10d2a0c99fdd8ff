// Live updates, and forms that keep their values. Every page also works without this script.

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function refresh(part) {
  const response = await fetch(part.dataset.source + location.search);
  if (!response.ok) throw new Error(response.statusText);
  const html = await response.text();
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  part.innerHTML = html;
  part.dispatchEvent(new Event("refreshed"));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// The map is slower to draw than the readings, so it follows at its own pace.
function follower(part) {
  let busy = false;
  let stale = false;
  return async () => {
    stale = true;
    if (busy) return;
    busy = true;
    while (stale) {
      stale = false;
      const start = performance.now();
      await refresh(part).catch(() => { stale = true; });
      await pause(Math.max(400, 3 * (performance.now() - start)));
    }
    busy = false;
  };
}

async function follow(latest) {
  const link = document.getElementById("link");
  const redrawRegion = follower(document.getElementById("region"));
  let shown = Number(latest.dataset.revision);
  for (;;) {
    try {
      const { revision } = await (await fetch(`/api/revision?after=${shown}`)).json();
      link.hidden = true;
      if (revision === shown) {
        await pause(100);
        continue;
      }
      await refresh(latest);
      shown = revision;
      redrawRegion();
    } catch {
      link.hidden = false;
      shown = -1;
      await pause(1000);
    }
  }
}

// The key makes a second try after a lost answer store the reading only once.
function keepValues(form) {
  const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  const outcome = form.querySelector("output");
  let key = newKey();
  form.addEventListener("input", () => { key = newKey(); });
  // These belong to one location, and out of sight they would pass to the next unnoticed.
  const own = ["x_m", "y_m", "steel_nearby", "segregation_index", "dry_density"];
  let kept = {};
  form.addEventListener("input", ({ target }) => {
    if (!["location", "element", "region", "specimen"].includes(target.name)) return;
    for (const field of form.elements) {
      if (field.name in kept && field.value === kept[field.name]) field.value = "";
    }
    kept = {};
  });
  // A page opened before the first reading takes the region that the instrument then names.
  document.getElementById("region").addEventListener("refreshed", () => {
    const { region } = form.elements;
    if (region.value || region === document.activeElement) return;
    region.value = document.getElementById("map")?.dataset.region ?? "";
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(form));
    body.set("key", key);
    try {
      const headers = { Accept: "application/json" };
      const answer = await (await fetch(form.action, { method: "POST", body, headers })).json();
      outcome.value = answer.stored ?? `Not stored. ${answer.error}`;
      outcome.className = answer.stored ? "notice good" : "notice alarm";
      if (!answer.stored) return;
      kept = Object.fromEntries(own.map((name) => [name, body.get(name)]));
      form.elements.time_us.value = form.elements.velocity_m_s.value = "";
      form.elements.location.select();
      key = newKey();
    } catch {
      outcome.value = "The station did not answer. Press again: it is stored only once.";
      outcome.className = "notice alarm";
    }
  });
}

function acceptDrops(form) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    form.elements.file.files = event.dataTransfer.files;
    form.requestSubmit();
  });
}

for (const [id, start] of [["latest", follow], ["by-hand", keepValues], ["drop", acceptDrops]]) {
  const element = document.getElementById(id);
  if (element) start(element);
}
