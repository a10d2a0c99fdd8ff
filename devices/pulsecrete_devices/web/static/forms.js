// What the ordinary forms share. Each of them also works without this script.

function showNotice(form, words, look) {
  form.querySelector(".notice.floating")?.remove();
  const notice = Object.assign(document.createElement("p"), { role: "status", textContent: words });
  notice.className = `notice floating ${look}`;
  form.append(notice);
}

function isTooLarge(form) {
  const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  return files.reduce((sum, file) => sum + file.size, 0) > Number(form.dataset.mostBytes);
}

// A second tap would be refused as a repeat, and would hide that the first one worked.
const PATIENCE_MS = 30_000;
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.ariaBusy) {
    event.preventDefault();
  } else if (isTooLarge(form)) {
    event.preventDefault();
    showNotice(form, form.dataset.tooLarge, "alarm");
  } else {
    form.ariaBusy = "true";
    showNotice(form, "Sending…", "");
    setTimeout(() => { form.ariaBusy = null; }, PATIENCE_MS);
  }
});

addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) {
    form.ariaBusy = null;
    form.querySelector(".notice.floating")?.remove();
  }
});

for (const form of document.querySelectorAll("form[data-unsaved]")) {
  form.addEventListener("input", () => { form.dataset.unsaved = "yes"; });
  addEventListener("beforeunload", (event) => {
    if (form.dataset.unsaved === "yes" && !form.ariaBusy) event.preventDefault();
  });
}

for (const select of document.querySelectorAll("select[data-submits]")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}

const dropForm = document.getElementById("drop");
if (dropForm) {
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    dropForm.elements.file.files = event.dataTransfer.files;
    dropForm.requestSubmit();
  });
}
