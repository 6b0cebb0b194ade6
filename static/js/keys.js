// The keys that work on every page. What they open is loaded on first use.
import { UNREACHABLE, showError } from "./page.js";

export function nameKeys(scope) {
  if (!/Mac|iPhone|iPad/.test(navigator.platform)) return;
  for (const key of scope.querySelectorAll("kbd")) key.textContent = key.textContent.replace("Ctrl", "⌘");
}

let failures = 0;
let typedAhead = null;

async function open(name) {
  if (typedAhead !== null) return;
  typedAhead = "";
  try {
    // A browser does not ask again for a module that failed to load.
    const palette = await import(failures ? `./palette.js?${failures}` : "./palette.js");
    await palette.load();
    palette.open(name, typedAhead);
  } catch {
    failures++;
    showError(UNREACHABLE);
  }
  typedAhead = null;
}

const WITH_CONTROL = {
  k: () => open("palette"),
  "/": () => open("keys"),
  O: () => location.assign("/"),
};

document.addEventListener(
  "keydown",
  (event) => {
    const { key = "", ctrlKey, metaKey } = event;
    if (typedAhead !== null && !ctrlKey && !metaKey && (key.length === 1 || key === "Enter")) {
      // These were meant for the palette, and must not be sent as a message.
      event.preventDefault();
      if (key !== "Enter") typedAhead += key;
    }
  },
  { capture: true },
);

document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.defaultPrevented) return;
  const action = WITH_CONTROL[event.shiftKey ? event.key?.toUpperCase() : event.key?.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

for (const button of document.querySelectorAll("[data-opens]")) button.onclick = () => open(button.dataset.opens);
nameKeys(document.getElementById("sidebar"));
