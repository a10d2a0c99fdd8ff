// While a card is typed: the cursor moves on by itself, and the station says what the card gives.

const WHOLE_TIME = /^\d+[.,]\d$/; // instruments show tenths of a microsecond
const WHOLE_IMPACT = /^\d\d([.,]\d)?$/;
const AFTER_KEY_MS = 200;

export function moveOnWhenTyped(form) {
  const boxes = [...form.querySelectorAll("#times input, #impacts input")];
  const isImpact = (box) => Boolean(box?.closest("#impacts"));
  boxes.forEach((box, index) => {
    const [previous, next] = [boxes[index - 1], boxes[index + 1]];
    box.addEventListener("input", ({ inputType }) => {
      if (inputType !== "insertText") return;
      if (/^[.,]$/.test(box.value) && isImpact(previous) && /^\d\d$/.test(previous.value)) {
        previous.value += box.value; // the last impact goes on, as in 35.5
        box.value = "";
        previous.focus();
      } else if ((isImpact(box) ? WHOLE_IMPACT : WHOLE_TIME).test(box.value) && next?.value === "") {
        next.focus({ preventScroll: true });
      }
    });
  });
}

export function checkWhileTyped(form, card) {
  let timer;
  const typed = () => String(new URLSearchParams(card.values));

  function show({ velocity = "", rebound = "", doubts = [], slips = [] }) {
    form.querySelector("#velocity").textContent = velocity || "–";
    form.querySelector("#rebound").textContent = rebound || "–";
    form.querySelector("#doubts").textContent = doubts.join(" ");
    form.querySelector("#so-far").ariaBusy = null;
    for (const field of form.elements) field.classList.toggle("doubted", slips.includes(field.name));
  }

  async function check() {
    const asked = typed();
    const answer = await fetch(form.dataset.check, {
      method: "POST",
      body: new URLSearchParams(asked),
      headers: { Accept: "application/json" },
      signal: AbortSignal.timeout(5000),
    })
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (asked !== typed()) return;
    show(answer ?? { doubts: ["This place will be checked when the station answers."] });
  }

  function changed() {
    clearTimeout(timer);
    if (!card.hasReading) return show({});
    form.querySelector("#so-far").ariaBusy = "true";
    timer = setTimeout(check, AFTER_KEY_MS);
  }

  card.addEventListener("change", changed);
  changed();
}
