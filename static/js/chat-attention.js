// Where the keyboard's focus goes in a chat, and what a screen reader is told.
import { gettext, isComposing } from "./page.js";

const byId = (id) => document.getElementById(id);
const WAITING = ".call[data-state=pending]";
const FIELDS = "input:not([type=hidden]), textarea, select";

export class Attention {
  #listeners = new AbortController();
  #focused = null;
  #partId = null;
  #told = new Set();

  constructor(page) {
    Object.assign(this, { page, thread: page.thread, box: page.box });
    const { signal } = this.#listeners;
    document.addEventListener("focusin", ({ target }) => this.#noteFocus(target), { signal });
    document.addEventListener("keydown", (event) => this.#onKey(event), { signal });
    page.addEventListener("htmx:afterSettle", () => this.keepFocus(), { signal });
    this.#news(); // What the page came with is not news.
  }

  close() {
    this.#listeners.abort();
  }

  /** Each answer when it is whole, each card that waits, and how the turn ended. Never a token, and nothing twice. */
  announce() {
    const news = this.#news();
    if (news.length) byId("announcer").replaceChildren(news.join(" "));
  }

  /** A control that has done its job is gone, and the browser would start again from the top of the page. */
  keepFocus() {
    const { activeElement } = document;
    if (!this.#focused || this.#focused.getClientRects().length || ![document.body, this.#focused].includes(activeElement)) return;
    const part = byId(this.#partId);
    const stillOpen = part?.matches(`${WAITING}, .message`) ? part : null;
    const within = stillOpen?.querySelector(`form:has([aria-invalid]) [aria-invalid], .editing :is(${FIELDS}), .message textarea, .message > button`);
    // A card, never its Approve button: a second Enter must not approve what was not read.
    // On a phone, the box would bring up the keyboard over the answer.
    const next = within ?? stillOpen ?? this.thread.querySelector(WAITING) ?? (matchMedia("(pointer: coarse)").matches ? this.thread : this.box);
    next.focus({ preventScroll: true });
  }

  #noteFocus(target) {
    this.#focused = this.page.contains(target) ? target : null;
    this.#partId = target.closest(".call, .message")?.id;
  }

  #news() {
    const turn = this.thread.lastTurn;
    if (!turn) return [];
    const { status } = turn.dataset;
    const words = new Map(status === "running" ? [[turn.id, gettext("Answering…")]] : []);
    const textOf = (part, selector) => part.querySelector(selector)?.textContent.trim();
    for (const part of status === "running" ? [] : turn.querySelectorAll(`.answer, ${WAITING}, :scope > footer`)) {
      if (part.matches(".answer")) words.set(part.id, this.#spoken(part));
      else if (part.matches("footer")) words.set(part.id, textOf(part, ".callout, .stopped"));
      else words.set(`${part.id} ${part.dataset.version}`, gettext("%(title)s: %(state)s. From the empty message box, the up arrow goes there.", { title: textOf(part, "strong"), state: textOf(part, ".state") }));
    }
    const news = [...words].filter(([key, text]) => text && !this.#told.has(key));
    for (const [key] of news) this.#told.add(key);
    return news.map(([, text]) => text);
  }

  #spoken(answer) {
    const copy = answer.cloneNode(true);
    for (const button of copy.querySelectorAll("button")) button.remove();
    return copy.textContent.trim();
  }

  #onKey(event) {
    const { key, target, ctrlKey, metaKey, altKey, shiftKey } = event;
    if (event.defaultPrevented || isComposing(event) || altKey) return;
    if (ctrlKey || metaKey) {
      if (key !== "." || byId("stop").hidden) return;
      event.preventDefault();
      byId("stop").click();
    } else if (key === "Escape" && this.thread.contains(target)) {
      this.box.focus();
    } else if (key === "ArrowUp" && !shiftKey && target === this.box && !this.box.value) {
      event.preventDefault();
      (this.thread.querySelector(WAITING) ?? this.thread.lastTurn)?.focus();
    }
  }
}
