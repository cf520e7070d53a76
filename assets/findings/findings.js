// The Findings and Compare tabs.
//
//   data-copy="id"                  a click copies that element's text
//   data-card="style"               a click goes to that question's card
//   data-settings='["0.1", "0.5"]'  a slider over these groups, which sets group B
(() => {
  const COPIED_MS = 2000;

  (window.dash_clientside ??= {}).findings = { waiting: () => ["working", false] };

  document.addEventListener("click", ({ target }) => {
    const { copy, card } = target.dataset ?? {};
    if (copy) copyText(target, document.getElementById(copy));
    const heading = card ? document.querySelector(`.finding.${card} h2`) : null;
    heading?.closest(".finding").scrollIntoView();
    heading?.focus({ preventScroll: true });
  });

  async function copyText(button, source) {
    const label = (button.dataset.label ??= button.textContent);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served without TLS has no clipboard.
      source.closest("details").open = true;
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: press Ctrl+C";
    }
    setTimeout(() => (button.textContent = label), COPIED_MS);
  }

  document.addEventListener("input", ({ target: slider }) => {
    if (slider.dataset?.settings) window.eraca.update({ b: JSON.parse(slider.dataset.settings)[slider.value] });
  });

  addEventListener("eraca:drawn", () => {
    const slider = document.querySelector("[data-settings]");
    if (!slider) return;
    slider.ariaValueText = window.eraca.get("b");
    slider.value = JSON.parse(slider.dataset.settings).indexOf(slider.ariaValueText);
  });
})();
