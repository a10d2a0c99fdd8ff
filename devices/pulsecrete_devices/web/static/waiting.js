// The list of the places that are not stored yet.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (words, onclick) => element("button", { type: "button", className: "quiet", onclick }, words);
const places = ({ length }) => (length === 1 ? "1 place" : `${length} places`);

function described({ values, units = { path: "", velocity: "" } }) {
  const typed = (pattern) => Object.keys(values).filter((name) => pattern.test(name) && values[name]);
  const [times, impacts] = [/^time_/, /^R\d/].map((each) => typed(each).map((name) => values[name]));
  return [
    values.location,
    values.element,
    values.region,
    times.length && `${values.path_mm} ${units.path} in ${times.join(" / ")} µs`,
    values.velocity_m_s && `${values.velocity_m_s} ${units.velocity}`,
    impacts.length && `impacts ${impacts.join(" ")}`,
    values.rebound && `rebound ${values.rebound}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function listWaiting(outbox, edit) {
  const discard = (entry) =>
    button("Discard it", () => confirm(`Discard ${described(entry)}?`) && outbox.remove(entry));

  const refusal = (entry) =>
    element(
      "div",
      { className: "notice alarm" },
      `Not stored: ${described(entry)}. ${entry.error}`,
      element("div", { className: "choices" }, button("Edit it", () => edit(entry)), discard(entry)),
    );

  const folded = (id, words, lines) => {
    const open = Boolean(document.getElementById(id)?.open);
    return element("details", { id, open, className: "notice" }, element("summary", {}, words), ...lines);
  };

  function own() {
    const pending = outbox.entries.filter(({ error }) => !error);
    const lines = pending.map((entry) => element("p", {}, described(entry)));
    const words = `${places(pending)} to send. ${outbox.obstacle || "Sending…"}`;
    const count = pending.length ? [folded("pending", words, lines)] : [];
    return [...count, ...outbox.entries.filter(({ error }) => error).map(refusal)];
  }

  function others() {
    const entries = outbox.ofOthers;
    const lines = entries.map((entry) =>
      element("p", {}, `${entry.project ?? "An earlier survey"}: ${described(entry)} `, discard(entry)),
    );
    const words = `${places(entries)} on this device, still to be sent to another project or record`;
    return entries.length ? [folded("of-others", words, lines)] : [];
  }

  let listed = "";
  outbox.addEventListener("change", () => {
    const state = JSON.stringify([outbox.entries, outbox.ofOthers, outbox.obstacle]);
    if (state === listed) return;
    listed = state;
    document.getElementById("waiting").replaceChildren(...own());
    document.getElementById("elsewhere").replaceChildren(...others());
  });
}
