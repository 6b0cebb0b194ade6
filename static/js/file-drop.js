// The Files page: uploads what is chosen or dropped, one file at a time.
import { onFiles, upload } from "./upload.js";
import { gettext } from "./page.js";

customElements.define(
  "file-drop",
  class extends HTMLElement {
    #waiting = [];

    connectedCallback() {
      this.listening = new AbortController();
      const { signal } = this.listening;
      onFiles(this, (files) => this.#take(files), signal);
      addEventListener("beforeunload", (event) => this.#waiting.length && event.preventDefault(), { signal });
      this.querySelector("[popover]:has([role=alert])")?.showPopover();
    }

    disconnectedCallback() {
      this.listening.abort();
    }

    async #take(files) {
      if (this.#waiting.push(...files) > files.length) return;
      const [status, alert] = ["[data-status]", "[data-problems]"].map((each) => this.querySelector(each));
      const [label, bar, problems] = [...status.children, []];
      [status.hidden, alert.hidden] = [false, true];
      for (let done = 0, file; (file = this.#waiting[0]); done++) {
        label.textContent = gettext("Uploading %(name)s (%(number)s of %(total)s)", { name: file.name, number: done + 1, total: done + this.#waiting.length });
        bar.value = 0;
        await upload(file, this.dataset, { onProgress: (part) => (bar.value = part) }).catch(({ message }) => {
          problems.push(gettext("%(name)s was not uploaded. %(message)s", { name: file.name, message }));
          Object.assign(alert, { textContent: problems.join("\n"), hidden: false });
        });
        this.#waiting.shift();
      }
      status.hidden = true;
      htmx.trigger("#listing", "uploaded");
    }
  },
);
