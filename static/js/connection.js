// Says when Skillhub cannot be reached, keeps forms from being sent into the void, and notices when it is back.
import { UNREACHABLE, showError } from "./page.js";

const ASK_EVERY_MS = 2000;
const PATIENCE_MS = 10000;
const failedLoads = new Set();
let [unreachable, socketIsDown] = [false, false];
let asking, timer;

const show = () => (document.getElementById("offline").hidden = !unreachable && !socketIsDown);

/** For a page that cannot work without its socket. */
export function showSocket(online) {
  socketIsDown = !online;
  if (!online || unreachable) checkConnection();
  show();
}

export const checkConnection = () => (asking ??= ask().finally(() => (asking = null)));

async function ask() {
  clearTimeout(timer);
  const reply = await fetch("/healthz", { method: "HEAD", signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  const wasUnreachable = unreachable;
  unreachable = reply?.headers.get("Content-Type") !== "application/json"; // A proxy answers with a page.
  show();
  if (unreachable) timer = setTimeout(checkConnection, ASK_EVERY_MS);
  else if (wasUnreachable) recover();
}

function recover() {
  for (const toast of document.querySelectorAll(".toast")) if (toast.textContent === UNREACHABLE) toast.remove();
  loadAgain();
}

/** What a page loads by itself has no button to try again with. */
function loadAgain() {
  for (const source of failedLoads) {
    if (source.isConnected) htmx.ajax("GET", source.getAttribute("hx-get"), { source }).catch(() => null);
  }
  failedLoads.clear();
}

for (const name of ["offline", "online"]) addEventListener(name, checkConnection);

for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(name, ({ detail: { xhr, elt } }) => {
    if (![0, 502, 503, 504].includes(xhr.status)) return;
    if (elt.matches("[hx-get][hx-trigger]")) failedLoads.add(elt);
    checkConnection();
  });
}

// The browser's own error page would take the place of what was typed.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!unreachable || event.defaultPrevented || form.getAttribute("method") === "dialog") return;
  event.preventDefault();
  await checkConnection();
  if (unreachable) showError(UNREACHABLE);
  else form.requestSubmit(submitter);
});
