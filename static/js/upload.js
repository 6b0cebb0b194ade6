// Taking files from the user, and sending them.
import { gettext, outageOf } from "./page.js";

const STALE = gettext("This page is out of date. Reload it, then try again.");
const folders = new WeakSet();

/** Calls `take` with the items of the files that are dropped anywhere on the page. They are gone once it yields. */
export function onDrop(element, take, signal) {
  const on = (name, handle) => addEventListener(name, handle, { signal });
  const withFiles = (handle) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.toggleAttribute("data-dragging", event.type === "dragover");
    handle?.(event);
  };
  on("dragover", withFiles());
  on("dragleave", ({ relatedTarget }) => relatedTarget || element.removeAttribute("data-dragging"));
  on("drop", withFiles(({ dataTransfer }) => take([...dataTransfer.items].filter(({ kind }) => kind === "file"))));
}

/** Calls `take` with the files chosen in the element, or dropped anywhere on the page. */
export function onFiles(element, take, signal) {
  const on = (target, name, handle) => target.addEventListener(name, handle, { signal });
  const fileOf = (item) => {
    const file = item.getAsFile();
    if (item.webkitGetAsEntry()?.isDirectory) folders.add(file);
    return file;
  };
  onDrop(element, (items) => take(items.map(fileOf)), signal);
  const input = element.querySelector("input[type=file]");
  on(element, "click", ({ target }) => target.closest("[data-choose]") && input.click());
  on(input, "change", () => {
    take([...input.files]);
    input.value = "";
  });
}

/** Gives the finished request, or fails with a sentence for the user. */
export function post(body, { url, token }, { onProgress, signal, brokeOff, tooLarge }) {
  return new Promise((resolve, reject) => {
    const fail = (text) => reject(new Error(text));
    const request = new XMLHttpRequest();
    request.upload.onprogress = onProgress;
    request.onerror = request.onabort = () => fail(brokeOff);
    request.onload = () => {
      if (request.status === 201) return resolve(request);
      // A sign-in that has ended shows as the sign-in page, or as the lower limit for strangers.
      const causes = { 200: STALE, 403: STALE, 413: tooLarge, 422: request.responseText, 429: outageOf(request), 503: outageOf(request) };
      fail(causes[request.status] ?? gettext("The server answered %(status)s. Try again.", { status: request.status }));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.open("POST", url);
    request.setRequestHeader("X-CSRFToken", token);
    request.send(body);
  });
}

/** Sends one file, and gives the server's reply. */
export async function upload(file, target, { onProgress, signal }) {
  if (folders.has(file)) throw new Error(gettext("This is a folder. Open it, and drop the files that are in it."));
  if (file.size > Number(target.maxBytes)) throw new Error(gettext("It is larger than %(limit)s MB, the limit for one file.", { limit: target.maxBytes / 2 ** 20 }));
  const body = new FormData();
  body.append("file", file);
  const request = await post(body, target, {
    onProgress: ({ loaded, total }) => onProgress(loaded / total),
    signal,
    brokeOff: gettext("The upload broke off. Check the connection, then try again."),
    tooLarge: gettext("The server refused a file of this size. Reload the page, then try again."),
  });
  return JSON.parse(request.responseText);
}
