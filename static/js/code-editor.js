// CodeMirror over a hidden textarea, which stays the form's field.
import * as cm from "../vendor/codemirror.js";
import { gettext } from "./page.js";

const markdown = () => cm.yamlFrontmatter({ content: cm.markdown({ base: cm.markdownLanguage }) });
const LANGUAGES = { md: markdown, py: cm.python, js: cm.javascript, mjs: cm.javascript, json: cm.javascript, yaml: cm.yaml, yml: cm.yaml };
// Whatever a font draws as nothing. Emoji need the joiner and the presentation selector.
const INVISIBLE = /(?![\t\n\u200d\ufe0f])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
// CodeMirror's own texts. It fills in the $.
const PHRASES = {
  Find: gettext("Find"),
  Replace: gettext("Replace"),
  next: gettext("next"),
  previous: gettext("previous"),
  all: gettext("all"),
  "match case": gettext("match case"),
  regexp: gettext("regexp"),
  "by word": gettext("by word"),
  replace: gettext("replace"),
  "replace all": gettext("replace all"),
  close: gettext("close"),
  "current match": gettext("current match"),
  "on line": gettext("on line"),
  "replaced match on line $": gettext("replaced match on line $"),
  "replaced $ matches": gettext("replaced $ matches"),
  "Go to line": gettext("Go to line"),
  go: gettext("go"),
  "Selection deleted": gettext("Selection deleted"),
  "Control character": gettext("Control character"),
  Diagnostics: gettext("Diagnostics"),
  "No diagnostics": gettext("No diagnostics"),
};

function codePoint(code) {
  const textContent = `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  return Object.assign(document.createElement("mark"), { className: "invisible", textContent });
}

/** Left to itself, Chromium replaces a selection with a styled span, which the page's security policy reports. */
function typeOverSelection({ inputType, data }, view) {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

customElements.define(
  "code-editor",
  class extends HTMLElement {
    #listeners = new AbortController();

    connectedCallback() {
      const field = this.querySelector("textarea");
      const { label, language, line, placeholder = "", problems } = this.dataset;
      this.view = new cm.EditorView({
        parent: this,
        doc: field.value,
        extensions: [
          cm.EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]").content),
          cm.EditorView.contentAttributes.of({ "aria-label": label }),
          cm.EditorView.lineWrapping,
          cm.EditorState.phrases.of(PHRASES),
          cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
          cm.EditorView.updateListener.of(({ docChanged, state }) => {
            if (!docChanged) return;
            field.value = state.doc.toString();
            field.dispatchEvent(new Event("input", { bubbles: true }));
          }),
          this.matches(".whole") ? [cm.lineNumbers(), cm.highlightActiveLine()] : [],
          problems ? cm.lintGutter() : [],
          LANGUAGES[language.split(".").pop().toLowerCase()]?.() ?? [],
          cm.syntaxHighlighting(cm.classHighlighter),
          cm.highlightSpecialChars({ specialChars: INVISIBLE, render: codePoint }),
          cm.highlightSelectionMatches(),
          cm.bracketMatching(),
          cm.history(),
          cm.placeholder(placeholder),
          cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap]),
        ],
      });
      if (Number(line)) {
        this.view.dispatch({ selection: { anchor: this.#line(line).from }, scrollIntoView: true });
        this.view.focus();
      }
      if (!problems) return;
      this.#mark(problems);
      document.addEventListener("htmx:oobAfterSwap", () => this.#mark(problems), { signal: this.#listeners.signal });
    }

    disconnectedCallback() {
      this.#listeners.abort();
      this.view.destroy();
    }

    #line(number) {
      return this.view.state.doc.line(Math.min(Number(number), this.view.state.doc.lines));
    }

    #mark(listId) {
      const items = [...document.querySelectorAll(`#${listId} li:not([data-line=""], [data-level=info])`)];
      const marks = items.map(({ dataset, firstElementChild }) => {
        const { from, to } = this.#line(dataset.line);
        return { from, to, severity: dataset.level, message: firstElementChild.textContent };
      });
      this.view.dispatch(cm.setDiagnostics(this.view.state, marks));
    }
  },
);
