// All that we use of plotly.js beyond its documented API. tests/browser/test_internals.py checks
// each entry against the installed release.
window.eracaInternals = {
  // What the parts of a drawn figure are called.
  parts: {
    axisTitle: "text[class$=title]",
    callout: ".annotation:has(.annotation-arrow-g)",
    colourBar: ".colorbar",
    colourBarFill: ".cbfills",
    key: ".legend",
    marker: ".point",
    markerText: ".textpoint",
    tick: "[class$=tick] > text",
  },

  // "x" or "y", for an axis's title.
  directionOfTitle: (text) => text.getAttribute("class")[0],

  // The key in the layout of a tick label's axis, and all the labels on that axis.
  axisOfTick(text) {
    const [, letter, number] = text.parentNode.getAttribute("class").match(/^([xy])(\w*?)tick$/) ?? [];
    return { key: `${letter}axis${number}`, labels: text.parentNode.parentNode.querySelectorAll("text") };
  },

  // The name, such as "x2", of an axis that an event gives.
  axisName: (axis) => axis?._id,

  // The box inside the margins, in pixels, after Plotly has widened them for its lettering.
  frame(plot) {
    const { l: left, t: top, b: below, w: width, h: height } = plot._fullLayout._size;
    return { left, top, below, width, height };
  },

  // Plotly.toImage would draw the figure afresh, without what we have moved or removed.
  svgAsShown: (plot) => Plotly.Snapshot.toSVG(plot, "svg"),

  // Plotly lays out every dot again when a shape's place or a list's length is edited, but not
  // for an opacity. So the new items go straight into the layout, and their opacity redraws them.
  replaceShapesAndAnnotations(plot, lists) {
    const edits = {};
    for (const list of ["shapes", "annotations"]) {
      const length = Math.max(lists[list].length, plot.layout[list]?.length ?? 0);
      plot.layout[list] = Array.from({ length }, (_, index) => lists[list][index] ?? { visible: false });
      plot.layout[list].forEach(({ opacity = 1 }, index) => (edits[`${list}[${index}].opacity`] = opacity));
    }
    return Plotly.update(plot, {}, edits);
  },
};
