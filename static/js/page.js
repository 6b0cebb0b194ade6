// What every page does: notices, copying, Enter to submit, and keeping unsaved work.

/** Chromium marks the Enter that picks an input-method candidate with isComposing; Safari only with this code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** Fills each %(name)s from `values`. In English the page loads no catalogue. */
export const gettext = (message, values = {}) =>
  (globalThis.django?.gettext(message) ?? message).replace(/%\((\w+)\)s/g, (_, name) => values[name]);

export const UNREACHABLE = gettext("Skillhub cannot be reached. Check the connection, then try again.");

/** For the server to read, on this device. */
export const remember = (name, value) => (document.cookie = `skillhub_${name}=${value}; path=/; max-age=31536000; samesite=lax`);

remember("zone", Intl.DateTimeFormat().resolvedOptions().timeZone);

function expire(toast) {
  const lasting = toast.querySelector("form") || toast.dataset.level === "error";
  setTimeout(() => (toast.matches(":hover, :focus-within") ? expire(toast) : toast.remove()), lasting ? 15000 : 8000);
}

export function showError(text) {
  for (const form of document.querySelectorAll("[data-sent]")) form.removeAttribute("data-sent"); // It did not arrive.
  document.querySelector("#toasts > [data-level=error]")?.remove();
  const toast = Object.assign(document.createElement("div"), { className: "toast", textContent: text });
  toast.dataset.level = "error";
  expire(document.getElementById("toasts").appendChild(toast));
}

export async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Over plain HTTP on a local network, browsers have only the older way.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (document.execCommand("copy")) return;
  document.removeEventListener("copy", fill);
  throw new DOMException("", "NotAllowedError");
}

document.querySelectorAll(".toast").forEach(expire);
document.addEventListener("htmx:load", ({ target }) => target.matches(".toast") && expire(target));

/** Why Skillhub answered 429 or 503. A proxy's own is a page, and gives nothing. */
export const outageOf = (xhr) =>
  [429, 503].includes(xhr.status) && xhr.getResponseHeader("Content-Type") === "application/json" ? JSON.parse(xhr.responseText).detail : undefined;

for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, ({ detail: { xhr, elt } }) => {
    if (elt.type === "checkbox") elt.checked = !elt.checked;
    if (elt.hasAttribute("hx-trigger")) return; // The user did not ask for this one.
    const causes = {
      0: UNREACHABLE,
      403: gettext("This page is out of date. Reload it, then try again."),
      404: gettext("That no longer exists. Reload the page."),
      413: gettext("That is too large to upload."),
      422: xhr.responseText,
      429: outageOf(xhr),
      503: outageOf(xhr),
    };
    showError(causes[xhr.status] ?? gettext("The server answered %(status)s. Try again.", { status: xhr.status }));
  });
}

// A list that was asked for before a box was ticked would undo the tick, so it is asked for again.
document.addEventListener("change", ({ target }) => {
  const asking = target.type === "checkbox" && document.querySelector(".htmx-request[hx-trigger$=ticked]");
  if (asking) htmx.trigger(asking, "ticked");
});

// A poll that leads on is the last. The next would start the loading afresh, and on a slow line for ever.
document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, elt } }) => {
  if (!elt.matches("[hx-trigger^=every]") || !(xhr.getResponseHeader("HX-Refresh") ?? xhr.getResponseHeader("HX-Redirect"))) return;
  elt.addEventListener("htmx:beforeRequest", (event) => event.target === elt && event.preventDefault());
});

// The first click moves things: the second could land on another card's Approve, or on Stop where Send was.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button[hx-post], form[hx-post] button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const popover = detail.successful && detail.elt.closest("[popover]:not(nav)");
  if (!popover) return;
  popover.hidePopover();
  for (const form of popover.querySelectorAll("form")) form.reset();
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const label = button.querySelector("span") ?? button;
  button.dataset.label ??= label.textContent;
  await copy(button.dataset.copy).catch((error) => {
    showError(gettext("The browser did not allow copying."));
    throw error;
  });
  label.textContent = gettext("Copied");
  setTimeout(() => (label.textContent = button.dataset.label), 1500);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.defaultPrevented) return;
  const field = event.target;
  if (isComposing(event)) {
    if (field.matches("input")) event.preventDefault();
  } else if (field.matches("[data-enter-submits]") && !event.shiftKey && !matchMedia("(pointer: coarse)").matches) {
    event.preventDefault();
    field.form.requestSubmit();
  }
});

// Until the next page comes, the button shows that it is at work. After a download, none comes.
addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
  if (!defaultPrevented && !target.matches("[data-download], [method=dialog]")) submitter?.toggleAttribute("data-working", true);
});
addEventListener("pageshow", () => document.querySelectorAll("[data-working]").forEach((button) => button.removeAttribute("data-working")));

// A form that came back with an error holds unsaved text too.
const UNSAVED = "[data-guard-edits]:is([data-typed], :has([role=alert])):not([data-sent])";
document.addEventListener("input", ({ target }) => {
  const form = target.closest("[data-guard-edits]");
  form?.toggleAttribute("data-typed", true);
  form?.removeAttribute("data-sent");
});
document.addEventListener("submit", () => document.querySelectorAll(UNSAVED).forEach((form) => form.toggleAttribute("data-sent", true)));
addEventListener("beforeunload", (event) => document.querySelector(UNSAVED) && event.preventDefault());
