// What the Files page and the message box share: taking files from the user, and sending one.
import { gettext, outageOf } from "./page.js";

const STALE = gettext("This page is out of date. Reload it, then try again.");
const folders = new WeakSet();

/** Calls `take` with the files chosen in the element, or dropped anywhere on the page. */
export function onFiles(element, take, signal) {
  const on = (target, name, handle) => target.addEventListener(name, handle, { signal });
  const withFiles = (handle) => (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    element.toggleAttribute("data-dragging", event.type === "dragover");
    handle?.(event);
  };
  const fileOf = (item) => {
    const file = item.getAsFile();
    if (item.webkitGetAsEntry()?.isDirectory) folders.add(file);
    return file;
  };
  on(window, "dragover", withFiles());
  on(window, "dragleave", ({ relatedTarget }) => relatedTarget || element.removeAttribute("data-dragging"));
  on(window, "drop", withFiles(({ dataTransfer }) => take([...dataTransfer.items].filter(({ kind }) => kind === "file").map(fileOf))));
  const input = element.querySelector("input[type=file]");
  on(element, "click", ({ target }) => target.closest("[data-choose]") && input.click());
  on(input, "change", () => {
    take([...input.files]);
    input.value = "";
  });
}

/** Gives the server's reply, or fails with a sentence for the user. */
export function upload(file, { url, token, maxBytes }, { onProgress, signal }) {
  return new Promise((resolve, reject) => {
    const fail = (text) => reject(new Error(text));
    if (folders.has(file)) return fail(gettext("This is a folder. Open it, and drop the files that are in it."));
    if (file.size > Number(maxBytes)) return fail(gettext("It is larger than %(limit)s MB, the limit for one file.", { limit: maxBytes / 2 ** 20 }));
    const [request, body] = [new XMLHttpRequest(), new FormData()];
    body.append("file", file);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = request.onabort = () => fail(gettext("The upload broke off. Check the connection, then try again."));
    request.onload = () => {
      if (request.status === 201) return resolve(JSON.parse(request.responseText));
      // A sign-in that has ended shows as the sign-in page, or as the lower limit for strangers.
      const causes = { 200: STALE, 403: STALE, 413: gettext("The server refused a file of this size. Reload the page, then try again."), 422: request.responseText, 429: outageOf(request), 503: outageOf(request) };
      fail(causes[request.status] ?? gettext("The server answered %(status)s. Try again.", { status: request.status }));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.open("POST", url);
    request.setRequestHeader("X-CSRFToken", token);
    request.send(body);
  });
}
