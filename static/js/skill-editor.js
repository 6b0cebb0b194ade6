// Keeps the draft on the server as it is typed.
import { gettext } from "./page.js";

const byId = (id) => document.getElementById(id);
// On a slow line, the form can be typed in before this script has come.
const wasChanged = (field) => field.matches("input, textarea") && (field.type === "checkbox" || field.type === "radio" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
const [PAUSE_MS, RETRY_MS] = [300, 3000];

customElements.define(
  "skill-editor",
  class extends HTMLElement {
    #typed = 0; // Counts keystrokes, so that a reply vouches only for those before its request.
    #kept = 0;
    #timer;
    #waiting = [];
    #listeners = new AbortController();

    connectedCallback() {
      const on = (target, name, listener) => target.addEventListener(name, listener, { signal: this.#listeners.signal });
      on(byId("draft"), "input", ({ target }) => (target.id === "tool-filter" ? this.#filter(target.value) : this.#onInput()));
      on(document, "htmx:beforeSend", ({ detail }) => this.#track(detail));
      on(document, "before-send", ({ detail }) => this.#unkept && detail.push(this.#keepNow()));
      on(byId("move-file"), "beforetoggle", ({ target }) => (target.elements.path.value = byId("path")?.dataset.path ?? ""));
      on(document, "draft-kept", () => byId("tried").value && htmx.trigger(byId("tried").form, "again"));
      on(this, "click", ({ target }) => {
        if (!target.closest("#examples-offer button")) return;
        byId("conflict").replaceChildren();
        if (target.closest("[data-dismiss]")) return;
        byId("beside-routing").checked = true;
        byId("suggest").focus();
        byId("suggest").click();
      });
      on(document, "keydown", (event) => {
        if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        byId("save").click();
      });
      // A beacon outlives the tab, but holds only 64 KB. For more, or with no connection, the browser asks first.
      on(window, "beforeunload", (event) => this.#unkept && (!this.#beacon() || this.failing) && event.preventDefault());
      on(document, "visibilitychange", () => document.hidden && this.#unkept && this.#beacon());
      if ([...byId("draft").elements].some(wasChanged)) this.#onInput();
    }

    disconnectedCallback() {
      this.#listeners.abort();
      clearTimeout(this.#timer);
    }

    get #unkept() {
      return this.#kept < this.#typed;
    }

    #onInput() {
      this.#typed++;
      byId("draft-state").textContent = gettext("Typing…");
      this.#keepAfter(PAUSE_MS);
    }

    #keepAfter(milliseconds) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        if (this.#unkept) htmx.trigger(byId("keeper"), "keep");
      }, milliseconds);
    }

    #keepNow() {
      this.#keepAfter(0);
      return new Promise((resolve) => this.#waiting.push(resolve));
    }

    #beacon() {
      return navigator.sendBeacon(byId("keeper").getAttribute("hx-post"), new FormData(byId("draft")));
    }

    #track({ xhr, requestConfig }) {
      if (!requestConfig.formData.has("pane")) return;
      const typed = this.#typed;
      xhr.addEventListener("loadend", () => {
        this.failing = xhr.status !== 200 && xhr.status !== 422;
        if (xhr.status === 200) this.#kept = typed;
        if (this.#unkept && xhr.status !== 200) {
          byId("draft-state").textContent = gettext("Not kept yet. %(cause)s", { cause: xhr.status === 422 ? xhr.responseText : gettext("Trying again…") });
          this.#keepAfter(RETRY_MS);
        }
        if (!this.#unkept || xhr.status !== 200) for (const resolve of this.#waiting.splice(0)) resolve();
      });
    }

    #filter(text) {
      for (const row of byId("tool-choices").children) row.hidden = !row.textContent.toLowerCase().includes(text.toLowerCase());
    }
  },
);
