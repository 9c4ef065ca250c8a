// The server draws the result. This script sends the text, and clears the screen.
const { languages, idleSeconds, characters } = JSON.parse(document.body.dataset.settings);
const WARNING_SECONDS = Math.min(10, idleSeconds / 3);
const FAILURES = { 413: "unusable_text", 422: "unusable_text", 503: "busy" };

const byId = (id) => document.getElementById(id);
let language, status, reports, request, idleTimer;
let copied = false;

function word(key) {
  return languages[language][key].replace("{characters}", characters.toLocaleString("en"));
}

function speak(choice) {
  document.documentElement.lang = language = choice;
  document.title = word("classification");
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = word(element.dataset.word);
  byId("text").placeholder = word("placeholder");
  show(status, reports);
}

function say(key) {
  byId("status").textContent = key ? word(key) : "";
}

function show(key, found) {
  [status, reports] = [key, found];
  say(status);
  byId("result").innerHTML = reports?.[language] ?? "";
}

// A result, or one on its way, is dropped when the text changes.
function drop() {
  request?.abort();
  show();
}

function reset() {
  clearTimeout(idleTimer);
  getSelection().removeAllRanges();
  document.querySelector("main").replaceChildren(document.querySelector("template").content.cloneNode(true));
  drop();
  speak("ja");
  if (copied) navigator.clipboard?.writeText("").catch(() => {});
  copied = false;
}

function stayAwake() {
  clearTimeout(idleTimer);
  if (byId("status").textContent === word("clearing")) say(status);
  idleTimer = setTimeout(() => {
    if (byId("text").value) say("clearing");
    idleTimer = setTimeout(reset, WARNING_SECONDS * 1000);
  }, (idleSeconds - WARNING_SECONDS) * 1000);
}

async function classify() {
  drop();
  const text = byId("text").value;
  if (!text.trim()) return show("no_text");
  show("classifying");
  const { signal } = (request = new AbortController());
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch("page/result", { method: "POST", headers, body: JSON.stringify({ text }), signal });
    if (response.ok) show(null, await response.json());
    else show(FAILURES[response.status] ?? "failed");
  } catch {
    if (!signal.aborted) show("failed");
  }
}

const TAPS = {
  classify,
  language: () => speak(language === "ja" ? "en" : "ja"),
  clear: () => {
    reset();
    byId("text").focus();
  },
};

addEventListener("click", ({ target }) => TAPS[target.id]?.());
addEventListener("input", drop);
for (const use of ["pointerdown", "click", "keydown", "input", "wheel"]) addEventListener(use, stayAwake, { passive: true });

// What was copied here is wiped with the screen, unless another window has had the clipboard since.
for (const use of ["copy", "cut"]) addEventListener(use, () => (copied = true));
addEventListener("blur", () => (copied = false));
addEventListener("pagehide", reset);
reset();
