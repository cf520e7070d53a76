// What the pointer does on an Explore plot, and the sidebar's shortcuts.
(() => {
  const eraca = (window.eraca ??= {});
  const all = (selector) => [...document.querySelectorAll(selector)];
  const plot = () => eraca.plotIn("explore-plot");
  const tidy = (value) => Number(Number(value).toPrecision(12));
  const axisIndex = (name) => Number(name.slice(1) || 1) - 1;

  const DOUBLE_CLICK_MS = 300; // Plotly's own
  const isSelecting = () => ["lasso", "select"].includes(plot().layout.dragmode);
  const clearing = () => document.querySelector("[data-when~=selected]:not([hidden]) [data-view]");
  let lastClick, lastDoubleAt;
  const clickJustBefore = (at) => (at - lastClick?.at < 3 * DOUBLE_CLICK_MS ? lastClick : null);

  // Its first click has acted already, so that a single one need not wait, and is taken back.
  function doubleClicked({ at }) {
    const first = clickJustBefore((lastDoubleAt = at));
    clearTimeout(first?.leaving);
    const reset = isSelecting() && clearing() ? JSON.parse(clearing().dataset.view) : eraca.meta.corner ? {} : { zoom: null };
    eraca.update({ ...first?.before, ...reset }, first);
  }

  // In a crowd the marks say who made them, and a click picks that person out.
  function makerOf(artifact) {
    const trace = plot().data.find(({ meta, customdata }) => meta?.people && customdata.includes(artifact));
    return trace && { highlight: trace.meta.people[trace.customdata.indexOf(artifact)] };
  }

  (window.dash_clientside ??= {}).explore = {
    clicked(click) {
      if (!click) return;
      if (click.double) return doubleClicked(click);
      if (click.at - lastDoubleAt < DOUBLE_CLICK_MS) return; // the third of a run picks nothing
      lastClick = { at: click.at, before: { focus: eraca.get("focus"), highlight: eraca.get("highlight"), spot: eraca.getAll("spot") } };
      const artifact = click.points.find((point) => point.customdata)?.customdata;
      const { corner } = eraca.meta;
      if (corner) {
        const [x, y] = [click.xaxes_id, click.yaxes_id].map((name) => corner[axisIndex(name)]);
        const elsewhere = { zoom: null, spot: null, outline: null, x_log: null, y_log: null };
        const leave = () => eraca.update({ page: "pair", x, y, focus: artifact ?? null, ...makerOf(artifact), ...elsewhere });
        if (y) lastClick.leaving = setTimeout(leave, clearing() ? DOUBLE_CLICK_MS : 0);
      } else if (artifact) eraca.update({ focus: artifact, spot: null, ...makerOf(artifact) }, lastClick);
      else {
        const unpicked = eraca.get("focus") && { highlight: null };
        eraca.update({ focus: null, spot: [tidy(click.xvals[0]), tidy(click.yvals[0])], ...unpicked }, lastClick);
      }
    },
    zoomed(change) {
      const keys = Object.keys(change ?? {});
      if (eraca.meta.corner) return;
      if (keys.some((key) => key.endsWith(".autorange"))) return eraca.update({ zoom: null }, clickJustBefore(change.at));
      if (!keys.some((key) => key.includes(".range"))) return;
      const ends = ({ range, type }) => range.map((end) => tidy(type === "log" ? 10 ** end : end));
      const { xaxis, yaxis } = plot().layout;
      eraca.update({ zoom: [...ends(xaxis), ...ends(yaxis)], spot: null });
    },
  };

  let hexagons;
  addEventListener("eraca:drawn", () => {
    hexagons = undefined;
    document.getElementById("participants")?.classList.toggle("recoloured", eraca.meta.colour !== "participant");
    const pager = document.querySelector("[data-sheets]");
    const [sheet, sheets] = eraca.meta.sheets ?? [1, 1];
    if (!pager) return;
    pager.hidden = sheets < 2;
    pager.querySelector("span").textContent = `${sheet} of ${sheets}`;
  });

  // What the hexagon under the pointer holds, by the nearest centre, as the server bins.
  function hexagonText({ xvals, yvals, xaxes, yaxes }) {
    const { origin, spacing, counts } = (hexagons ??= JSON.parse(eraca.meta.hexagons));
    const place = [[xaxes[0], xvals[0]], [yaxes[0], yvals[0]]].map(
      ([{ type }, at], side) => (2 * ((type === "log" ? Math.log10(at) : at) - origin[side])) / spacing[side],
    );
    const [even, odd] = [0, 1].map((offset) => place.map((at) => 2 * Math.round((at - offset) / 2) + offset));
    const distance = ([column, row]) => (column - place[0]) ** 2 + 3 * (row - place[1]) ** 2;
    const [column, row] = distance(even) < distance(odd) ? even : odd;
    const count = (counts[column]?.[row] ?? 0).toLocaleString("en");
    return [`${count} in this hexagon`, eraca.meta.overlay?.[[column, row]]].filter(Boolean).join(" · ");
  }

  addEventListener("eraca:pointed", ({ detail: pointer }) => {
    const readOut = document.querySelector("[data-hexagon]");
    if (!readOut) return;
    readOut.textContent = pointer && eraca.meta.hexagons ? hexagonText(pointer) : "";
  });

  // Plotly has no hover for an axis's title, so the browser's own tooltip gives the definition.
  document.addEventListener("mouseover", ({ target }) => {
    const figure = target.closest?.(".plot");
    if (!figure) return;
    const squeezed = (text) => text.replace(/\s/g, "");
    const title = target.closest(eracaInternals.parts.axisTitle)?.textContent;
    const [start, end = ""] = squeezed(title ?? "").split("…");
    const fits = ([name]) => squeezed(name).startsWith(start) && squeezed(name).endsWith(end);
    const found = title && Object.entries(eraca.meta.definitions ?? {}).filter(fits);
    figure.title = found?.length ? found.sort(([a], [b]) => a.length - b.length)[0].join(": ") : "";
  });

  document.addEventListener("click", ({ target }) => {
    const { only, turn, swap } = target.dataset ?? {};
    if (only) {
      const everyone = all("[data-field=hidden]").map((box) => box.value);
      eraca.update({ hidden: only === "none" ? everyone : null, only: everyone.includes(only) && only, sheet: null });
    } else if (turn) {
      const [sheet, sheets] = eraca.meta.sheets;
      eraca.update({ sheet: ((sheet - 1 + Number(turn) + sheets) % sheets) + 1 });
    } else if (swap !== undefined) {
      const turned = (field) => {
        const values = eraca.getAll(field);
        return [...values.slice(values.length / 2), ...values.slice(0, values.length / 2)];
      };
      const [x, y, x_log, y_log] = ["y", "x", "y_log", "x_log"].map(eraca.get);
      eraca.update({ x, y, x_log, y_log, zoom: turned("zoom"), outline: turned("outline"), spot: null });
    }
  });

  document.addEventListener("input", ({ target }) => {
    if (!target.matches("[data-find-participant]")) return;
    const wanted = target.value.trim().toLowerCase();
    for (const name of all(".participants .name")) {
      name.closest("li").hidden = !name.textContent.toLowerCase().includes(wanted);
    }
  });
})();
