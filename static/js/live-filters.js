// Keeps the filters in the address, so that Back and a reload find the same list.
customElements.define(
  "live-filters",
  class extends HTMLElement {
    #listeners = new AbortController();

    connectedCallback() {
      const remember = ({ detail }) => detail.successful && history.replaceState(null, "", detail.xhr.responseURL);
      this.addEventListener("htmx:afterRequest", remember, { signal: this.#listeners.signal });
    }

    disconnectedCallback() {
      this.#listeners.abort();
    }
  },
);
