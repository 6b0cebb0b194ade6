// When the message box holds a link that no skill could open, offers to switch web research on.
customElements.define(
  "link-offer",
  class extends HTMLElement {
    #dismissed = false;
    #asked = false;

    connectedCallback() {
      this.fields = document.getElementById("composer").elements;
      this.fields.text.form.addEventListener("input", () => this.#update());
      this.addEventListener("htmx:afterSwap", () => this.#update());
      this.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && detail.elt !== this && this.#switchedOn());
      this.onclick = ({ target }) => {
        this.#dismissed ||= Boolean(target.closest("[data-dismiss]"));
        this.#update();
      };
      this.#update(); // It is loaded at the first keystroke.
    }

    #update() {
      const hasLink = /https?:\/\/\S|\bwww\.\S/i.test(this.fields.text.value);
      if (hasLink && !this.#asked) {
        this.#asked = true;
        htmx.trigger(this, "link-typed");
      }
      const offer = this.firstElementChild;
      this.hidden = !hasLink || !offer || this.#dismissed || ("enabled" in offer.dataset && this.fields.tools.checked);
    }

    #switchedOn() {
      this.firstElementChild.dataset.enabled = "";
      if (!this.fields.tools.checked) this.fields.tools.click();
      this.#update();
      this.fields.text.focus();
    }
  },
);
