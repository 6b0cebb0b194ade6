// The messages of a chat. It follows a growing answer only while the reader is at the bottom.
import { gettext } from "./page.js";

const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

customElements.define(
  "chat-thread",
  class extends HTMLElement {
    #following = true;
    #top = 0;
    #sizes = new ResizeObserver(() => this.#keepUp());

    connectedCallback() {
      this.turns = this.querySelector(".turns");
      this.onscroll = () => this.#noticeScroll();
      // A wheel's first pixels can be undone by the next frame before any scroll event reports them.
      this.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && this.scrollTop && this.#follow(false), { passive: true });
      this.addEventListener("htmx:load", () => this.#equip());
      // Opening a result or a form must not push it out of sight.
      this.addEventListener("click", ({ target }) => target.closest("summary, .message, .earlier") && (this.#following = false));
      this.#equip();
      // A search result names its turn.
      const sought = location.hash.startsWith("#turn-") && document.getElementById(location.hash.slice(1));
      if (sought) {
        this.#following = false;
        sought.scrollIntoView();
      }
      this.#sizes.observe(this.turns);
      this.#sizes.observe(this);
    }

    disconnectedCallback() {
      this.#sizes.disconnect();
    }

    get lastTurn() {
      return this.turns.querySelector(".turn:last-child");
    }

    toLatest() {
      this.scrollTop = this.scrollHeight;
      this.#top = this.scrollTop;
      this.#follow(true);
    }

    showTurns({ turns, removed }) {
      for (const id of removed) document.getElementById(`turn-${id}`)?.remove();
      for (const html of turns) {
        const fresh = parse(html).firstElementChild;
        const shown = document.getElementById(fresh.id);
        if (shown) this.#update(shown, fresh);
        else htmx.process(this.turns.appendChild(fresh));
      }
      this.#equip();
    }

    showText({ first, done, tail, text }) {
      const [finished, unfinished] = this.lastTurn?.querySelector(".live")?.children ?? [];
      if (!finished) return;
      finished.parentElement.classList.remove("thinking");
      if (first) for (const part of [finished, unfinished]) part.replaceChildren();
      finished.append(parse(done));
      if (tail !== null) unfinished.replaceChildren(parse(tail));
      let innermost = unfinished;
      while (innermost.lastChild instanceof Element && !innermost.lastChild.matches("br, hr, math")) innermost = innermost.lastChild;
      if (text) innermost.append(text);
    }

    #update(shown, fresh) {
      shown.dataset.status = fresh.dataset.status;
      const wanted = new Map(Array.from(fresh.children, (part) => [part.id, part]));
      for (const part of [...shown.children]) {
        const successor = wanted.get(part.id);
        if (successor && successor.dataset.version === part.dataset.version) wanted.set(part.id, part);
        else part.remove();
      }
      [...wanted.values()].forEach((part, at) => {
        if (shown.children[at] !== part) htmx.process(shown.insertBefore(part, shown.children[at] ?? null));
      });
    }

    #equip() {
      if (this.querySelector("page-call:not(:defined)")) import("./page-call.js");
      for (const block of this.querySelectorAll(".answer .code:not(:has(button))")) {
        const button = Object.assign(document.createElement("button"), { className: "quiet small", textContent: gettext("Copy code") });
        button.dataset.copy = block.querySelector("pre").textContent;
        block.append(button);
      }
    }

    get #atBottom() {
      return this.scrollHeight - this.scrollTop - this.clientHeight < 2;
    }

    #noticeScroll() {
      if (this.scrollTop < this.#top && !this.#atBottom) this.#follow(false);
      // The answer may have grown by a line or two since the reader got there.
      const near = this.scrollHeight - this.scrollTop - this.clientHeight < 60;
      if (this.scrollTop > this.#top && near) this.#follow(true);
      this.#top = this.scrollTop;
    }

    #keepUp() {
      this.#noticeScroll();
      if (this.#following || this.#atBottom) this.toLatest();
      else this.#follow(false);
    }

    #follow(following) {
      this.#following = following;
      this.dispatchEvent(new CustomEvent("following", { detail: following }));
    }
  },
);
