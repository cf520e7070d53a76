// The Data tab: send the metrics that were edited to its callback.
document.addEventListener("input", ({ target }) => target.closest?.("tr[data-metric]")?.classList.add("data-edited"));

document.addEventListener("submit", (event) => {
  if (!event.target.matches("form.data-metrics")) return;
  event.preventDefault();
  const edited = [...event.target.querySelectorAll("tr.data-edited")].map((row) => {
    const [title, definition, shown] = row.querySelectorAll("input");
    return [row.dataset.metric, { title: title.value, definition: definition.value, shown: shown.checked }];
  });
  window.dash_clientside.set_props("data-edits", { data: { metrics: Object.fromEntries(edited), at: Date.now() } });
});
