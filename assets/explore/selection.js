// Making a selection: by a box or lasso, by a drag along a histogram, or by typing a range.
// backdrop/selection.py reads what this writes.
(() => {
  const eraca = (window.eraca ??= {});
  const plot = () => eraca.plotIn("explore-plot");
  const axisNamed = (name) => plot().layout[`${name[0]}axis${name.slice(1)}`];
  const NARROWS = "and";
  const LEAST_DRAG_PX = 4;

  // Far finer than a pixel, and no finer, to keep the address short.
  function rounded(value, { range, type }) {
    const size = type === "log" ? 1 : Math.max(...range.map(Math.abs));
    const digits = 5 + Math.ceil(Math.log10(size / Math.abs(range[1] - range[0])));
    return Number(value.toPrecision(Math.min(17, Math.max(5, digits))));
  }

  function partsInView() {
    const parts = [];
    for (const text of eraca.getAll("lasso")) {
      const narrows = text.startsWith(NARROWS);
      if (narrows || !parts.length) parts.push([]);
      parts.at(-1).push(JSON.parse(narrows ? text.slice(NARROWS.length) : text));
    }
    return parts;
  }

  // A shape replaces the part on the same metrics, or else narrows the selection. With `adds` it
  // joins that part, or else the last.
  function select(shape, adds) {
    const metricsOf = (each) => JSON.stringify(each.slice(0, each.length === 3 ? 1 : 2).sort());
    const parts = partsInView();
    const same = parts.findIndex((part) => part.some((each) => metricsOf(each) === metricsOf(shape)));
    if (adds && parts.length) parts.at(same).push(shape);
    else parts[same < 0 ? parts.length : same] = [shape];
    const lasso = parts.flatMap((part, number) => part.map((each, place) => (number && !place ? NARROWS : "") + JSON.stringify(each)));
    eraca.update({ lasso, pick: null, search: null, rows: null, spot: null, focus: null, ...(adds ? {} : { selected: null }) });
  }

  function regionOf({ range, lassoPoints }) {
    const { corner, pair } = eraca.meta;
    const sides = Object.entries(range ?? lassoPoints).sort(([a], [b]) => a.localeCompare(b));
    const [across, up] = sides.map(([name, values], side) => {
      const axis = axisNamed(name);
      const corners = range ? [[0, 1, 1, 0], [0, 0, 1, 1]][side].map((end) => values[end]) : values;
      return {
        metric: corner ? corner[Number(name.slice(1) || 1) - 1] : pair[side],
        log: axis.type === "log" ? name[0] : "",
        at: corners.map((value) => rounded(value, axis)),
      };
    });
    if (corner && across.metric === up.metric) return [across.metric, Math.min(...across.at), Math.max(...across.at)];
    return [across.metric, up.metric, across.log + up.log, ...across.at.flatMap((x, index) => [x, up.at[index]])];
  }

  (window.dash_clientside ??= {}).selection = {
    lassoed(selection) {
      if (!selection) return;
      const before = eraca.here();
      select(regionOf(selection), selection.adds);
      // The same shape again draws nothing anew, and Plotly would leave its own marks faded.
      if (eraca.here() === before) Plotly.update(plot(), { selectedpoints: null }, { selections: [] });
    },
  };

  // The histogram under the pointer, with its box in the window. They are shapes, which Plotly
  // cannot select in.
  function histogramAt({ target, clientX, clientY }) {
    if (!target.closest?.("#explore-plot") || !plot().layout) return null;
    const frame = eracaInternals.frame(plot());
    const corner = plot().getBoundingClientRect();
    const pixels = {
      x: (share) => corner.left + frame.left + share * frame.width,
      y: (share) => corner.top + frame.top + (1 - share) * frame.height,
    };
    const between = (at, [a, b]) => (at - a) * (at - b) <= 0;
    for (const { metric, axis: name, span } of eraca.meta.histograms ?? []) {
      const axis = axisNamed(name);
      if (!axis?.domain) continue;
      const [along, other] = name[0] === "x" ? "xy" : "yx";
      const box = { [along]: axis.domain.map(pixels[along]), [other]: span.map(pixels[other]) };
      if (between(clientX, box.x) && between(clientY, box.y)) return { metric, axis, along, box };
    }
    return null;
  }

  function brush(start, { metric, axis, along, box }) {
    const [from, to] = box[along];
    const shareAt = (event) => Math.min(1, Math.max(0, ((along === "x" ? event.clientX : event.clientY) - from) / (to - from)));
    const band = Object.assign(document.createElement("div"), { className: "brush" });
    document.body.append(band);
    const dragging = new AbortController();
    const on = (type, act) => addEventListener(type, act, { signal: dragging.signal });
    const stop = () => (dragging.abort(), band.remove());
    on("pointermove", (event) => {
      const { x, y } = { ...box, [along]: [start, event].map((each) => from + shareAt(each) * (to - from)) };
      const sides = { left: Math.min(...x), top: Math.min(...y), width: Math.abs(x[1] - x[0]), height: Math.abs(y[1] - y[0]) };
      for (const [side, length] of Object.entries(sides)) band.style[side] = `${length}px`;
    });
    on("pointercancel", stop);
    on("keydown", ({ key }) => key === "Escape" && stop());
    on("pointerup", (end) => {
      stop();
      const shares = [start, end].map(shareAt);
      if (Math.abs((shares[1] - shares[0]) * (to - from)) < LEAST_DRAG_PX) return;
      const places = shares.map((share) => axis.range[0] + share * (axis.range[1] - axis.range[0]));
      const ends = places.map((place) => rounded(axis.type === "log" ? 10 ** place : place, axis));
      select([metric, Math.min(...ends), Math.max(...ends)], start.shiftKey);
    });
  }

  let isBrushing;
  addEventListener("pointerdown", (event) => {
    const histogram = !event.button && histogramAt(event);
    isBrushing = Boolean(histogram);
    if (histogram) brush(event, histogram);
  }, true);
  // Neither Plotly's own drag nor the page's scrolling may start.
  function keepPress(event) {
    if (!isBrushing) return;
    event.stopPropagation();
    event.preventDefault();
  }
  addEventListener("eraca:drawn", () => {
    for (const type of ["mousedown", "touchstart"]) plot()?.addEventListener(type, keepPress, { capture: true, passive: false });
  });
  addEventListener("pointermove", (event) => {
    const figure = event.target.closest?.("#explore-plot");
    if (figure && !event.buttons) figure.dataset.brush = histogramAt(event)?.along ?? "";
  });

  document.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-select-range]")) return;
    event.preventDefault();
    const { metric, low, high } = event.target.elements;
    const ends = [low.valueAsNumber, high.valueAsNumber];
    select([metric.value, Math.min(...ends), Math.max(...ends)], false);
  });
})();
