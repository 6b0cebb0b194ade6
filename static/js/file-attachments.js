// The files of the message being written: uploads each, waits until the server has read it, and shows it as a chip.
import { onFiles, upload } from "./upload.js";
import { gettext } from "./page.js";

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const WORDS = { uploading: gettext("Uploading…"), reading: gettext("Reading…"), ready: gettext("Ready") };

customElements.define(
  "file-attachments",
  class extends HTMLElement {
    static observedAttributes = ["data-key"];
    #items = [];

    get ids() {
      return this.#items.filter(({ state }) => state === "ready").map(({ id }) => id);
    }

    get busy() {
      return this.#items.some(({ state }) => state === "uploading" || state === "reading");
    }

    /** After a message is sent. Given the ids that went with it, this keeps the files that were added meanwhile. */
    clear(sent) {
      for (const item of this.#items) {
        if (!sent || sent.includes(item.id) || item.state === "failed") this.#forget(item);
      }
    }

    connectedCallback() {
      this.listening = new AbortController();
      const { signal } = this.listening;
      onFiles(this, (files) => files.forEach((file) => this.#attach(file)), signal);
      this.closest("form").addEventListener("paste", (event) => this.#paste(event), { signal });
      for (const saved of JSON.parse(sessionStorage.getItem(this.#storageKey()) ?? "[]")) {
        if (saved.id) this.#awaitReading(this.#add(saved));
        else this.#show(this.#add(saved), "failed", gettext("The upload was interrupted. Attach it again."));
      }
    }

    disconnectedCallback() {
      this.listening.abort();
      for (const item of this.#items.splice(0)) item.work.abort();
    }

    attributeChangedCallback(_, oldKey) {
      if (oldKey === null) return;
      sessionStorage.removeItem(this.#storageKey(oldKey));
      this.#changed();
    }

    #storageKey(key = this.dataset.key) {
      return `attachments:${this.dataset.user}:${key}`;
    }

    #paste(event) {
      const { files, types } = event.clipboardData;
      // Word and Excel put a picture of the copied text beside the text itself.
      if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
      event.preventDefault();
      for (const file of files) this.#attach(file);
    }

    async #attach(file) {
      const isFull = this.#items.filter(({ state }) => state !== "failed").length >= Number(this.dataset.maxCount);
      const item = this.#add({ name: file.name });
      if (isFull) return this.#show(item, "failed", gettext("A message can have %(limit)s files at most.", { limit: this.dataset.maxCount }));
      this.#show(item, "uploading");
      const onProgress = (part) => (item.chip.querySelector("progress").value = part);
      try {
        Object.assign(item, await upload(file, this.dataset, { onProgress, signal: item.work.signal }));
      } catch ({ message }) {
        return this.#show(item, "failed", message);
      }
      await this.#awaitReading(item);
    }

    async #awaitReading(item) {
      this.#show(item, "reading");
      for (let wait = 100; !item.work.signal.aborted; wait = Math.min(wait * 1.3, 2000)) {
        const reply = await fetch(item.url).catch(() => null);
        if (reply?.status === 404) return this.#show(item, "failed", gettext("This file was deleted."));
        if (reply?.redirected) return this.#show(item, "failed", gettext("You are signed out. Reload the page."));
        const { state, note, thumbnail } = (reply?.ok && (await reply.json().catch(() => null))) || {};
        if (thumbnail) Object.assign(item.chip.querySelector("img"), { src: thumbnail, hidden: false });
        if (state && state !== "reading") return this.#show(item, state, note);
        await pause(wait);
      }
    }

    #add(facts) {
      const chip = this.querySelector("template").content.firstElementChild.cloneNode(true);
      const item = { ...facts, chip, work: new AbortController() };
      Object.assign(chip.querySelector(".name"), { textContent: item.name, title: item.name });
      Object.assign(chip.querySelector("button"), { ariaLabel: gettext("Remove %(name)s", { name: item.name }), onclick: () => this.#remove(item) });
      this.querySelector("ul").append(chip);
      this.#items.push(item);
      return item;
    }

    #show(item, state, note) {
      item.state = item.chip.dataset.state = state;
      if (state === "failed") item.chip.dataset.level = "error";
      item.chip.querySelector(".hint").textContent = note || WORDS[state];
      this.#changed();
    }

    #remove(item) {
      const request = { method: "POST", headers: { "X-CSRFToken": this.dataset.token }, keepalive: true };
      if (item.url) fetch(`${item.url}/withdraw`, request).catch(() => null);
      this.#forget(item);
      this.querySelector("[data-choose]").focus();
    }

    #forget(item) {
      item.work.abort();
      item.chip.remove();
      this.#items = this.#items.filter((each) => each !== item);
      this.#changed();
    }

    #changed() {
      if (!this.isConnected) return;
      const kept = this.#items.filter(({ id, state }) => id || state !== "failed").map(({ id, url, name }) => ({ id, url, name }));
      if (kept.length) sessionStorage.setItem(this.#storageKey(), JSON.stringify(kept));
      else sessionStorage.removeItem(this.#storageKey());
      this.dispatchEvent(new Event("attachments-changed", { bubbles: true }));
    }
  },
);
