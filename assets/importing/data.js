// The Data tab's metrics. Edits are kept, field by field, until they are saved: each is its new
// `value` and what it `was` when the edit began, so that the server can tell of a colleague's.
(() => {
  const form = () => document.querySelector("form.data-metrics");
  const unsaved = () => eracaKept(`eraca-metrics-${eraca.get("study")}`);
  const now = (input) => (input.type === "checkbox" ? "checked" : "value");
  const stored = (input) => (input.type === "checkbox" ? "defaultChecked" : "defaultValue");
  const isAt = (input) => ({ metric, field }) => metric === input.closest("tr").dataset.metric && field === input.dataset.edits;
  const inputs = () => [...(form()?.querySelectorAll("[data-edits]") ?? [])];
  let edits = [];

  function keep(latest) {
    unsaved().set((edits = latest));
    const note = form()?.querySelector("[data-unsaved]");
    if (note) note.hidden = !edits.length;
  }

  function show() {
    for (const input of inputs()) {
      const value = edits.find(isAt(input))?.value ?? input[stored(input)];
      if (input[now(input)] !== value) input[now(input)] = value;
    }
  }

  document.addEventListener("eraca:shown", ({ target }) => {
    if (!target.querySelector("[data-edits]")) return;
    keep((unsaved().get() ?? []).filter((edit) => inputs().some((input) => isAt(input)(edit))));
    show();
  });

  document.addEventListener("input", ({ target: input }) => {
    if (!input.dataset?.edits) return;
    const earlier = edits.find(isAt(input));
    const edit = { metric: input.closest("tr").dataset.metric, field: input.dataset.edits, was: input[stored(input)], ...earlier, value: input[now(input)] };
    keep([...edits.filter((each) => each !== earlier), ...(edit.value === input[stored(input)] ? [] : [edit])]);
  });

  document.addEventListener("click", ({ target }) => {
    if (!target.matches?.("[data-unsaved] button")) return;
    keep([]);
    show();
  });

  const posts = new WeakMap();
  document.addEventListener("eraca:post", ({ detail }) => {
    if (detail.control !== form()) return;
    posts.set(detail.control, { sent: edits, slot: unsaved() });
    detail.body.edits = JSON.stringify(edits);
  });

  // The page may have been left, or more typed, before the answer came.
  document.addEventListener("eraca:posted", ({ detail: { control } }) => {
    if (!posts.has(control)) return;
    const { sent, slot } = posts.get(control);
    if (control !== form()) return slot.set(null);
    const sentAs = ({ metric, field }) => sent.find((each) => each.metric === metric && each.field === field);
    keep(edits.filter((edit) => !sent.includes(edit)).map((edit) => ({ ...edit, was: sentAs(edit)?.value ?? edit.was })));
  });

  // Told of a colleague's change, the editor may save over it.
  document.addEventListener("eraca:failed", ({ detail: { control, error } }) => {
    if (control === form() && error.status === 409) keep(edits.map((edit) => ({ ...edit, was: null })));
  });

  (window.dash_clientside ??= {}).data = {
    follow(metrics) {
      const listed = new Set([...(form()?.querySelectorAll("[data-metric]") ?? [])].map((row) => row.dataset.metric));
      if (form() && Object.keys(metrics).some((name) => !listed.has(name))) return eraca.reopen();
      for (const input of inputs()) {
        const metric = metrics[input.closest("tr").dataset.metric];
        if (metric) input[stored(input)] = metric[input.dataset.edits];
      }
      show();
    },
  };
})();
