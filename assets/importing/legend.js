// The Data tab's legend: it is sent from the ticks, or from a file as soon as one is chosen.
(() => {
  let fromFile = null;

  document.addEventListener("change", async ({ target }) => {
    if (!target.matches?.(".data-measuring [type=file]") || !target.files.length) return;
    fromFile = (await target.files[0].text()) || "{}";
    target.value = "";
    target.form.requestSubmit();
    fromFile = null;
  });

  document.addEventListener("eraca:post", ({ target: form, detail }) => {
    if (!form.matches(".data-measuring form")) return;
    const tiles = [...form.querySelectorAll("[data-tile]")].map((tile) => [
      tile.dataset.tile,
      [...tile.querySelectorAll(":checked")].map((box) => box.value),
    ]);
    const hasLegend = form.querySelector(":checked, [checked]");
    detail.body.legend = fromFile ?? (hasLegend ? JSON.stringify({ tiles: Object.fromEntries(tiles) }) : "");
  });
})();
