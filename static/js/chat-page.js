// Joins the message box, the thread and the socket.
import { Attention } from "./chat-attention.js";
import { ChatSocket } from "./chat-socket.js";
import "./chat-thread.js";
import { showSocket } from "./connection.js";
import "./file-attachments.js";
import { knownNotifications, showNotifications } from "./notices.js";
import { gettext } from "./page.js";

const byId = (id) => document.getElementById(id);
const STILL_READING = gettext("A file is still being read. Send again when it is ready.");

customElements.define(
  "chat-page",
  class extends HTMLElement {
    #configuring = 0;
    #listedAsAsking = false; // Not read from the thread: a card that was just decided may be ahead of the socket.

    connectedCallback() {
      this.thread = this.querySelector("chat-thread");
      this.fields = byId("composer").elements;
      this.files = this.querySelector("file-attachments");
      this.box = this.fields.text;
      this.box.value ||= sessionStorage.getItem(this.#draftKey) ?? "";
      if ("new" in this.dataset) this.#takeShared();
      this.box.addEventListener("input", () => this.#saveDraft());
      // These two only answer to typing.
      this.box.addEventListener("input", () => Promise.allSettled([import("./skill-menu.js"), import("./link-offer.js")]), { once: true });
      this.addEventListener("attachments-changed", () => {
        if (!this.files.busy && byId("send-error").textContent === STILL_READING) this.#showError("");
      });
      this.attention = new Attention(this);
      this.socket = new ChatSocket({
        path: () => `${this.dataset.url}/socket?revision=${this.dataset.revision}&${knownNotifications()}`,
        onFrame: (frame) => this.#onFrame(frame),
        onOnline: showSocket,
      });
      byId("composer").onsubmit = (event) => {
        event.preventDefault();
        this.#send();
      };
      this.fields.tools.onchange = this.fields.model.onchange = () => this.#configure();
      byId("to-latest").onclick = () => this.thread.toLatest();
      this.thread.addEventListener("following", ({ detail }) => (byId("to-latest").hidden = detail));
      for (const button of this.querySelectorAll("[data-starter]")) {
        if (!button.hasAttribute("hx-post")) button.onclick = () => this.#start(button);
        button.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && this.#takeOffer(button));
      }
      this.#listedAsAsking = this.#summary.asks;
      this.#showStatus();
    }

    disconnectedCallback() {
      this.socket.close();
      this.attention.close();
    }

    #start(chip) {
      this.box.value = [chip.dataset.starter, this.#isStarter ? "" : this.box.value].filter(Boolean).join(" ");
      this.#saveDraft();
      this.box.focus();
    }

    /** Its skill has just been switched on. */
    #takeOffer(chip) {
      chip.dataset.enabled = "";
      if (!this.fields.tools.checked) this.fields.tools.click();
      this.#start(chip);
    }

    get #draftKey() {
      return `draft:${this.dataset.user}:${location.pathname}`;
    }

    /** What another app shared, after any draft. */
    #takeShared() {
      this.box.value = [this.box.value, sessionStorage.getItem("shared-text")].filter(Boolean).join("\n\n");
      sessionStorage.removeItem("shared-text");
      this.#saveDraft();
    }

    /** A second chip takes the place of the first, but never of what the user typed. */
    get #isStarter() {
      return [...this.querySelectorAll("[data-starter]")].some((chip) => chip.dataset.starter === this.box.value);
    }

    #saveDraft() {
      if (this.box.value) sessionStorage.setItem(this.#draftKey, this.box.value);
      else sessionStorage.removeItem(this.#draftKey);
    }

    #showError(text) {
      Object.assign(byId("send-error"), { textContent: text, hidden: !text });
      return text;
    }

    async #request(action, text = "", files = []) {
      const { tools, model } = this.fields;
      const [project, agent] = [this.dataset.project, this.dataset.agent].map((id) => Number(id) || null);
      // Left on, the switch says nothing: a page that is out of date must not override a project that has since turned it off.
      const settings = { tools: tools.checked && tools.defaultChecked ? null : tools.checked, model: Number(model.value) || null, project, agent };
      const time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
      return this.#showError(await this.socket.request({ action, text, files, time_zone, ...settings }));
    }

    async #configure() {
      this.#configuring++;
      this.fields.tools.defaultChecked &&= this.fields.tools.checked;
      await this.#request("configure");
      if (!("new" in this.dataset)) this.#settingsChanged();
      this.#configuring--;
    }

    #settingsChanged() {
      if (byId("setup")?.firstElementChild) htmx.trigger(byId("setup"), "setup-changed");
    }

    /** The text stays in the box until the server has saved it. */
    async #send() {
      const text = this.box.value;
      if ("sending" in this.dataset || !(text.trim() || this.files.ids.length || this.files.busy)) return;
      if (this.files.busy) return this.#showError(STILL_READING);
      // The server has its own limit, but far past it the socket would close instead of saying so.
      const [length, limit] = [[...text].length, Number(this.dataset.limit)];
      if (length > limit) {
        return this.#showError(gettext("A message can have %(limit)s characters. This one has %(length)s.", { limit: limit.toLocaleString("en"), length: length.toLocaleString("en") }));
      }
      this.dataset.sending = "";
      // An editor on the same page first stores its latest keystrokes.
      const waits = [];
      this.dispatchEvent(new CustomEvent("before-send", { bubbles: true, detail: waits }));
      await Promise.allSettled(waits);
      const files = this.files.ids;
      const error = await this.#request("send", text.toWellFormed(), files);
      delete this.dataset.sending;
      if (error) return;
      this.files.clear(files);
      if (this.box.value.startsWith(text)) this.box.value = this.box.value.slice(text.length);
      this.box.dispatchEvent(new Event("input", { bubbles: true }));
      this.thread.toLatest();
    }

    #onFrame(frame) {
      if (frame.type === "text") this.thread.showText(frame);
      else if (frame.type === "thinking") this.thread.lastTurn?.querySelector(".live")?.classList.add("thinking");
      else if (frame.type === "state") this.#showState(frame);
      else if (frame.type === "notified") showNotifications();
      else if (frame.type === "reload") location.reload();
      else if (frame.type === "gone") this.#showError(gettext("This chat was deleted."));
    }

    #showState(frame) {
      const before = this.#summary;
      this.dataset.revision = frame.revision;
      if ("new" in this.dataset) this.#becomeSaved();
      if (!this.#configuring) {
        this.fields.tools.checked = this.fields.tools.defaultChecked = frame.tools;
        if (this.fields.model.querySelector(`[value="${frame.model}"]`)) this.fields.model.value = frame.model;
      }
      this.dataset.title = frame.title || before.title;
      if (this.dataset.title !== before.title && byId("chat-title")) {
        byId("chat-title").textContent = byId("rename").elements.title.value = frame.title;
        document.title = `${frame.title} · Skillhub`;
      }
      this.thread.showTurns(frame);
      this.#showStatus();
      const now = this.#summary;
      const moved = !document.querySelector("#chat-list li:first-child > [aria-current]") && now.turn !== before.turn;
      if (moved || now.title !== before.title || now.asks !== this.#listedAsAsking) htmx.trigger(document.body, "chats-changed");
      this.#listedAsAsking = now.asks;
      if (before.status === "running" && now.status !== "running") this.#showError("");
      this.attention.announce();
      this.attention.keepFocus();
    }

    get #summary() {
      const turn = this.thread.lastTurn;
      const asks = Boolean(turn?.querySelector(".call[data-state=pending]"));
      return { title: this.dataset.title, turn, asks, status: turn?.dataset.status };
    }

    #becomeSaved() {
      delete this.dataset.new;
      sessionStorage.removeItem(this.#draftKey);
      history.replaceState(null, "", this.dataset.url);
      byId("chat-actions").hidden = false;
      byId("chat-begin").remove();
      this.#settingsChanged();
      this.files.dataset.key = this.dataset.url.split("/").pop();
      this.#saveDraft();
    }

    #showStatus() {
      const { status, asks } = this.#summary;
      byId("stop").hidden = status !== "running" && status !== "waiting";
      byId("send").hidden = status === "running" && !asks;
    }
  },
);
