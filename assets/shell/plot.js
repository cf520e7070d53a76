// A Plotly figure as a Dash component. Unlike dcc.Graph it can move the marks alone: when only
// they have changed, the axes, backdrop and colour bar are not drawn again. When the very same
// traces come again, only the shapes and annotations are.
(() => {
  const eraca = (window.eraca ??= {});
  const script = document.getElementById("plotly");
  eraca.plotlyLoaded = window.Plotly ? Promise.resolve() : new Promise((done) => script.addEventListener("load", done));

  // The element that Plotly draws in, for the Plot with this id.
  eraca.plotIn = (id) => document.getElementById(id)?.firstElementChild;

  // Crowds come as WebGL traces. Where WebGL is missing or switched off, SVG draws the same marks.
  let hasWebGL;
  function drawable(traces) {
    const needsWebGL = (trace) => trace.type === "scattergl";
    if (!traces.some(needsWebGL)) return traces;
    hasWebGL ??= Boolean(document.createElement("canvas").getContext("webgl"));
    return hasWebGL ? traces : traces.map((trace) => (needsWebGL(trace) ? { ...trace, type: "scatter" } : trace));
  }

  const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
  const hasMarks = (trace) => trace.type === "scatter" && !trace.showlegend && !trace.marker?.colorbar;
  const role = ({ mode, name, xaxis, yaxis }) => [mode, name, xaxis, yaxis];
  const allButMarks = ({ data, layout }) =>
    data.every((trace) => trace.type === "scatter") && // WebGL traces cannot move alone
    JSON.stringify([{ ...layout, meta: null }, data.map((trace) => (hasMarks(trace) ? role(trace) : trace))]);
  const sizeOf = (plot) => [plot.clientWidth, plot.clientHeight];
  const pointsOf = (event) => event.points.map(({ customdata }) => ({ customdata }));

  // Plotly autoscales to the marks on show and knows nothing of a backdrop, so a figure that sets
  // its own ranges gets them back. Plotly's limits for autoscaling are unreliable on log axes.
  function restoreRanges(plot, layout) {
    const ranged = Object.entries(layout).filter(([key, axis]) => /^[xy]axis/.test(key) && axis.range);
    Plotly.update(plot, {}, Object.fromEntries(ranged.map(([key, axis]) => [`${key}.range`, [...axis.range]])));
  }

  // Plotly times a double click up to its second release, which a slow redraw would make late.
  const released = () =>
    new Promise((done) => {
      for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(done), { once: true, capture: true });
    });

  function listen(plot, state) {
    const report = (...what) => state.report(...what);
    const { axisName } = window.eracaInternals;
    const pointed = (detail) => dispatchEvent(new CustomEvent("eraca:pointed", { detail }));
    plot.on("plotly_hover", pointed);
    plot.on("plotly_unhover", () => pointed(null));
    // Plotly also reports a double click's second half as a click, and with a lasso calls it a deselection.
    let isDouble, adds;
    plot.addEventListener("pointerdown", ({ shiftKey }) => ([isDouble, adds] = [false, shiftKey]), true);
    plot.addEventListener("pointerdown", ({ button }) => (state.released = !button && released()), true);
    for (const name of ["plotly_doubleclick", "plotly_deselect"]) {
      plot.on(name, () => {
        isDouble = true;
        report("clickData", { points: [], double: true });
      });
    }
    plot.on("plotly_click", (event) => {
      if (isDouble) return;
      const axes = { xaxes_id: axisName(event.xaxes?.[0]), yaxes_id: axisName(event.yaxes?.[0]) };
      report("clickData", { points: pointsOf(event), xvals: event.xvals, yvals: event.yvals, ...axes });
    });
    plot.on("plotly_selected", (event) => {
      const { range, lassoPoints } = event ?? {};
      if (range || lassoPoints) report("selectedData", { points: pointsOf(event), range, lassoPoints, adds });
    });
    plot.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.endsWith(".autorange"))) restoreRanges(plot, state.layout);
      if (!change.autosize) report("relayoutData", change);
    });
  }

  function drawOverlay(plot, state, layout) {
    const { shapes, annotations } = layout;
    const moved = shapes !== state.layout.shapes || annotations !== state.layout.annotations;
    state.layout = layout;
    if (moved) eracaInternals.replaceShapesAndAnnotations(plot, structuredClone({ shapes, annotations }));
  }

  function draw(plot, state, figure, { config, marksMove }) {
    if (!plot.isConnected) return;
    if (figure.data === state.traces) return drawOverlay(plot, state, figure.layout);
    state.traces = figure.data;
    const data = drawable(figure.data);
    const rest = marksMove && allButMarks({ ...figure, data });
    if (rest && rest === state.rest) {
      return Plotly.animate(plot, { data }, AT_ONCE).catch(() => {}); // a later frame took its place
    }
    state.rest = rest;
    state.layout = figure.layout;
    const isNew = !plot.on;
    const layout = structuredClone(figure.layout); // Plotly writes to it
    state.size ??= sizeOf(plot);
    Plotly.react(plot, data, { ...layout, autosize: true }, { ...config, responsive: false });
    if (isNew) listen(plot, state);
  }

  // Small plots come many to a page: drawn one a task, they let its text show first.
  let queue = eraca.plotlyLoaded;
  const nextTurn = () => (queue = queue.then(() => new Promise((done) => setTimeout(done))));

  // A small plot is given its `figure`. One with an `id` follows the view, and figures.js brings them.
  eraca.Plot = ({ id, figure, config, marksMove, setProps }) => {
    const ref = React.useRef();
    const state = React.useRef({}).current;
    // The time makes each report a change, so that the same click can come twice.
    state.report = (name, event) => {
      if (name !== "clickData") state.rest = null;
      setProps({ [name]: { ...event, at: performance.now() } });
    };
    state.options = { config, marksMove };

    React.useLayoutEffect(() => {
      const plot = ref.current;
      const show = (figure, turn) => turn.then(() => state.released).then(() => draw(plot, state, figure, state.options));
      if (id) return eraca.keepDrawn(id, (figure) => show(figure, eraca.plotlyLoaded));
      show(figure, nextTurn());
    }, [id, figure]);

    React.useEffect(() => {
      const plot = ref.current;
      const resizing = new ResizeObserver(() => {
        const misfit = state.size?.some((length, side) => Math.abs(length - sizeOf(plot)[side]) > 1);
        if (!misfit || !plot.clientWidth) return;
        state.size = sizeOf(plot);
        Plotly.Plots.resize(plot);
      });
      resizing.observe(plot);
      return () => {
        resizing.disconnect();
        window.Plotly?.purge(plot);
      };
    }, []);

    const filling = { width: "100%", height: "100%" };
    return React.createElement("div", { id, className: "graph" }, React.createElement("div", { ref, style: filling }));
  };
})();
