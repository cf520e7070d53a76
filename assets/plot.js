// A Plotly figure as a Dash component. Unlike dcc.Graph it can move the marks alone: when only
// they have changed, the axes, backdrop and colour bar are not drawn again.
(() => {
  const eraca = (window.eraca ??= {});
  const script = document.getElementById("plotly");
  eraca.plotlyLoaded = window.Plotly ? Promise.resolve() : new Promise((done) => script.addEventListener("load", done));

  const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
  const hasMarks = (trace) => trace.type === "scatter" && !trace.showlegend && !trace.marker?.colorbar;
  const role = ({ mode, name, xaxis, yaxis }) => [mode, name, xaxis, yaxis];
  const allButMarks = ({ data, layout }) =>
    data.every((trace) => trace.type === "scatter") && // WebGL traces cannot move alone
    JSON.stringify([{ ...layout, meta: null }, data.map((trace) => (hasMarks(trace) ? role(trace) : trace))]);
  const pointsOf = (event) => event.points.map(({ customdata }) => ({ customdata }));

  // Plotly autoscales to the marks on show and knows nothing of a backdrop, so a figure that sets
  // its own ranges gets them back. Plotly's limits for autoscaling are unreliable on log axes.
  function restoreRanges(plot, layout) {
    const ranged = Object.entries(layout).filter(([key, axis]) => /^[xy]axis/.test(key) && axis.range);
    Plotly.update(plot, {}, Object.fromEntries(ranged.map(([key, axis]) => [`${key}.range`, [...axis.range]])));
  }

  function listen(plot, state) {
    const report = (...what) => state.report(...what);
    plot.on("plotly_click", (event) => {
      const axes = { xaxes_id: event.xaxes?.[0]._id, yaxes_id: event.yaxes?.[0]._id };
      report("clickData", { points: pointsOf(event), xvals: event.xvals, yvals: event.yvals, ...axes });
    });
    plot.on("plotly_selected", (event) => {
      if (event?.range || event?.lassoPoints) report("selectedData", { points: pointsOf(event) });
    });
    plot.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.endsWith(".autorange"))) restoreRanges(plot, state.layout);
      if (!change.autosize) report("relayoutData", change);
    });
  }

  // Small plots, which have no id, come many to a page: drawn one a task, they let its text show first.
  let queue = eraca.plotlyLoaded;
  const nextTurn = () => (queue = queue.then(() => new Promise((done) => setTimeout(done))));

  eraca.Plot = ({ id, figure, config, marksMove, setProps }) => {
    const ref = React.useRef();
    const state = React.useRef({}).current;
    // The time makes each report a change, so that the same click can come twice.
    state.report = (name, event) => {
      if (name !== "clickData") state.rest = null;
      setProps({ [name]: { ...event, at: performance.now() } });
    };

    React.useLayoutEffect(() => {
      const plot = ref.current;
      if (!figure) return;
      (id ? eraca.plotlyLoaded : nextTurn()).then(() => {
        if (!plot.isConnected) return;
        const rest = marksMove && allButMarks(figure);
        if (rest && rest === state.rest) {
          const frame = { data: figure.data };
          return Plotly.animate(plot, frame, AT_ONCE).catch(() => {}); // a later frame took its place
        }
        state.rest = rest;
        state.layout = figure.layout;
        const isNew = !plot.on;
        const layout = structuredClone(figure.layout); // Plotly writes to it
        Plotly.react(plot, figure.data, { ...layout, autosize: true }, { ...config, responsive: false });
        if (isNew) listen(plot, state);
      });
    }, [figure]);

    React.useEffect(() => {
      const plot = ref.current;
      const resizing = new ResizeObserver(() => {
        const { width, height } = plot._fullLayout ?? {};
        const misfit = Math.abs(width - plot.clientWidth) > 1 || Math.abs(height - plot.clientHeight) > 1;
        if (misfit && plot.clientWidth) Plotly.Plots.resize(plot);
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
