// The import page: takes dropped or chosen files and folders, and uploads them with progress.
import { gettext } from "./page.js";
import { onDrop, post } from "./upload.js";

const TYPED_ADDRESS = "import-address";
const UNWANTED = new Set([".git", "node_modules"]);

const isWanted = (path) => !path.split("/").slice(1, -1).some((step) => UNWANTED.has(step));
const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

async function collect(entry, found) {
  if (entry.isFile) {
    found.push([entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]);
    return;
  }
  // A reader gives a hundred entries at a time.
  const reader = entry.createReader();
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    await Promise.all(some.filter(({ name }) => !UNWANTED.has(name)).map((each) => collect(each, found)));
  }
}

customElements.define(
  "import-upload",
  class extends HTMLElement {
    connectedCallback() {
      this.listening = new AbortController();
      const { signal } = this.listening;
      onDrop(this, (items) => this.drop(items), signal);
      addEventListener("pageshow", ({ persisted }) => persisted && this.rest(), { signal });
      this.onclick = ({ target }) => {
        target.closest("[data-choose]")?.nextElementSibling.click();
        if (target.closest("[data-cancel]")) this.sending?.abort();
      };
      this.onchange = ({ target }) => {
        const files = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
        target.value = "";
        this.send(files.filter(([path]) => isWanted(path)));
      };
    }

    disconnectedCallback() {
      this.listening.abort();
    }

    async drop(items) {
      const dropped = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
      if (this.sending) return;
      const found = [];
      this.show(gettext("Listing the files"));
      try {
        await Promise.all(dropped.map((each) => (each instanceof File ? found.push([each.name, each]) : collect(each, found))));
      } catch {
        return this.rest(gettext("The browser could not read all of that. Make a zip of it, and drop the zip."));
      }
      this.send(found);
    }

    async send(files) {
      if (this.sending) return;
      if (!files.length) return this.rest(gettext("There are no files in that folder."));
      // One part holds every file, end to end, because the server takes only so many parts.
      const listing = new Blob([JSON.stringify(files.map(([path, { size }]) => [path.toWellFormed(), size]))]);
      const contents = new Blob(files.map(([, file]) => file));
      const limit = Number(this.dataset.maxBytes);
      if (listing.size + contents.size > limit - 1024) {
        return this.rest(gettext("That is %(size)s, and an upload can be %(limit)s MiB at most. Import it in parts.", { size: mebibytes(contents.size), limit: limit / 2 ** 20 }));
      }
      const body = new FormData();
      body.append("listing", listing, "listing");
      body.append("contents", contents, "contents");

      const { signal } = (this.sending = new AbortController());
      const what = files.length === 1 ? gettext("Uploading 1 file") : gettext("Uploading %(count)s files", { count: files.length.toLocaleString("en") });
      this.show(what);
      try {
        const reply = await post(body, this.dataset, {
          onProgress: ({ loaded, total }) => this.show(gettext("%(what)s: %(loaded)s of %(total)s", { what, loaded: mebibytes(loaded), total: mebibytes(total) }), loaded / total),
          signal,
          brokeOff: gettext("The upload broke off. Check the connection, and that the files have not changed, then try again."),
          tooLarge: gettext("That is too large to upload. Import it in parts."),
        });
        location.assign(reply.getResponseHeader("Location"));
      } catch ({ message }) {
        this.rest(signal.aborted ? "" : message);
      }
    }

    show(text, fraction) {
      const bar = this.querySelector("progress");
      if (fraction < 1) bar.value = fraction;
      else bar.removeAttribute("value");
      this.querySelector("[data-status]").textContent = text;
      this.querySelector("[role=alert]").hidden = true;
      this.toggleAttribute("data-busy", true);
    }

    rest(problem = "") {
      this.sending = null;
      this.removeAttribute("data-busy");
      Object.assign(this.querySelector("[role=alert]"), { textContent: problem, hidden: !problem });
    }
  },
);

// The server never shows an address again, since it may hold a key. The tab keeps it, in case it has to be corrected.
customElements.define(
  "import-address",
  class extends HTMLElement {
    connectedCallback() {
      const field = this.querySelector("[name=address]");
      if (this.hasAttribute("data-again")) field.value ||= sessionStorage.getItem(TYPED_ADDRESS) ?? "";
      else sessionStorage.removeItem(TYPED_ADDRESS);
      this.onsubmit = () => sessionStorage.setItem(TYPED_ADDRESS, field.value);
    }
  },
);

// The second click of a double click would start a second preview.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("[data-once]") && event.preventDefault());
