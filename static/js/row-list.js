// A list of form rows that the user can add to and remove from.
customElements.define(
  "row-list",
  class extends HTMLElement {
    connectedCallback() {
      const blank = this.querySelector("template");
      this.onclick = ({ target }) => {
        if (target.closest("[data-add]")) {
          blank.before(blank.content.cloneNode(true));
          blank.previousElementSibling.querySelector("input, select").focus();
        } else if (target.closest("[data-remove]")) {
          target.closest("[data-row]").remove();
          this.querySelector("[data-add]").focus();
        }
      };
    }
  },
);
