// A page of several forms loads anew when one is sent. What was typed in the others comes back, in this tab only.
for (const form of document.querySelectorAll("[data-keep-text] form")) {
  const scope = form.closest("[data-keep-text]").dataset.keepText;
  const wasRefused = form.querySelector('[aria-invalid="true"], [role="alert"]:not(:empty)');
  for (const field of form.querySelectorAll('input:not([type="hidden"])')) {
    const key = `${scope} ${field.name}`;
    const keep = () => sessionStorage.setItem(key, field.value);
    if (wasRefused) keep();
    field.value = sessionStorage.getItem(key) ?? field.value;
    field.addEventListener("input", keep);
    form.addEventListener("submit", () => sessionStorage.removeItem(key));
  }
}
