// Completes `/name` in the message box.
import { isComposing } from "./page.js";

const TYPING_A_NAME = /^((?:\/[^\s/]+\s+)*)\/([^\s/]*)$/;

customElements.define(
  "skill-menu",
  class extends HTMLElement {
    connectedCallback() {
      if (!this.dataset.url) return;
      [this.list, this.box] = this.children;
      this.box.addEventListener("input", () => this.#suggest());
      this.box.onblur = () => this.#close();
      this.box.onkeydown = (event) => this.#onKey(event);
      this.list.onmousedown = (event) => {
        event.preventDefault(); // Keeps the focus in the box.
        const option = event.target.closest("li");
        if (option) this.#choose(option);
      };
      if (this.box.matches(":focus")) this.#suggest(); // It is loaded at the first keystroke.
    }

    async #suggest() {
      const text = this.box.value;
      const typed = text.match(TYPING_A_NAME)?.[2];
      if (typed === undefined) return this.#close();
      const reply = await fetch(`${this.dataset.url}&q=${encodeURIComponent(typed)}`).catch(() => null);
      const html = reply?.ok && !reply.redirected ? await reply.text() : "";
      if (text !== this.box.value) return;
      this.list.innerHTML = html;
      this.list.hidden = false;
      if (this.list.firstElementChild) this.#select(this.list.firstElementChild);
      else this.#close();
    }

    #onKey(event) {
      if (this.list.hidden || isComposing(event) || event.shiftKey) return;
      const current = this.list.querySelector("[aria-selected=true]");
      const action = {
        ArrowDown: () => this.#select(current.nextElementSibling ?? this.list.firstElementChild),
        ArrowUp: () => this.#select(current.previousElementSibling ?? this.list.lastElementChild),
        Enter: () => this.#choose(current),
        Tab: () => this.#choose(current),
        Escape: () => this.#close(),
      }[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    }

    #select(option) {
      for (const each of this.list.children) each.ariaSelected = each === option;
      this.box.setAttribute("aria-activedescendant", option.id);
    }

    #choose(option) {
      this.box.value = this.box.value.replace(TYPING_A_NAME, (_, before) => `${before}/${option.dataset.slug} `);
      this.box.dispatchEvent(new Event("input"));
    }

    #close() {
      this.list.hidden = true;
      this.box.removeAttribute("aria-activedescendant");
    }
  },
);
