// The Data tab: only the metrics that were edited are sent.
document.addEventListener("input", ({ target }) => target.closest?.("tr[data-metric]")?.classList.add("data-edited"));

document.addEventListener("eraca:post", ({ target: form, detail }) => {
  if (!form.matches("form.data-metrics")) return;
  const edited = [...form.querySelectorAll("tr.data-edited")].map((row) => {
    const [title, definition, shown] = row.querySelectorAll("input");
    return [row.dataset.metric, { title: title.value, definition: definition.value, shown: shown.checked }];
  });
  detail.body.edits = JSON.stringify(Object.fromEntries(edited));
});
