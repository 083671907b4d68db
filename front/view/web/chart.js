// Line charts with intervals, and bar charts. They are redrawn to the size of their element.
/* exported MokuChart */
/* global mokuSvg */

/**
 * @typedef {object} MokuChartPoint
 * @property {number} x
 * @property {number} y
 * @property {number} [low] With `high`, an interval round `y`.
 * @property {number} [high]
 * @property {string} [mark] Draws a large dot in this colour: `good`, `warn` or `bad`.
 *
 * @typedef {object} MokuAxis
 * @property {string} [label]
 * @property {number} [min] By default, that of the data.
 * @property {number} [max]
 * @property {boolean} [log]
 * @property {boolean} [percent] Writes 0.5 as 50%.
 * @property {boolean} [whole] Puts ticks on whole numbers only.
 *
 * @typedef {object} MokuChartSpec
 * @property {{name?: string, points: MokuChartPoint[]}[]} series Each in order of `x`.
 * @property {MokuAxis} [x]
 * @property {MokuAxis} [y]
 * @property {boolean} [bars]
 * @property {number} [reference] A dashed line at this `y`.
 * @property {number} [cursor] A line at this `x`.
 * @property {number} [height] In pixels; 220 by default.
 * @property {(x: number) => void} [onPick] Told the `x` of the point nearest to a click.
 */

class MokuChart {
  /** @type {MokuChartSpec} */
  #spec = { series: [] };
  #width = 0;

  /** @param {Element} parent */
  constructor(parent) {
    this.parent = parent;
    const redraw = () => parent.clientWidth !== this.#width && this.show(this.#spec);
    new ResizeObserver(() => requestAnimationFrame(redraw)).observe(parent);
  }

  /**
   * @param {number} value
   * @param {MokuAxis} axis
   */
  static format(value, axis) {
    if (axis.percent) return `${Number((100 * value).toFixed(1))}%`;
    const notation = Math.abs(value) >= 10000 ? "compact" : "standard";
    return value.toLocaleString("en", { notation, maximumSignificantDigits: 4 });
  }

  /**
   * Maps `values` to the pixels from `start` to `end`, with a tick about every `gap`.
   * @param {MokuAxis} axis
   * @param {number[]} values
   * @param {[number, number, number]} pixels
   */
  static #scale(axis, values, [start, end, gap]) {
    const warp = axis.log ? Math.log10 : Number;
    const usable = values.filter((value) => Number.isFinite(warp(value)));
    let low = warp(axis.min ?? usable.reduce((a, b) => Math.min(a, b), usable[0] ?? 1));
    let high = warp(axis.max ?? usable.reduce((a, b) => Math.max(a, b), usable[0] ?? 1));
    if (!(high > low)) [low, high] = [low - 1, low + 1];
    const place = (/** @type {number} */ value) =>
      start + ((warp(value) - low) / (high - low)) * (end - start);
    const count = Math.max(2, Math.abs(end - start) / gap);
    const distinct = [...new Set(usable)];
    if (axis.log && distinct.length <= count + 1) return { place, ticks: distinct };
    const rough = Math.max((high - low) / count, axis.whole || axis.log ? 1 : 0);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const first = Math.ceil(low / step - 1e-9);
    const ticks = Array.from(
      { length: Math.floor(high / step + 1e-9) - first + 1 },
      (_, i) => (first + i) * step + 0,
    );
    return { place, ticks: axis.log ? ticks.map((tick) => 10 ** tick) : ticks };
  }

  /**
   * Replaces the contents of the element.
   * @param {MokuChartSpec} spec
   */
  show(spec) {
    [this.#spec, this.#width] = [spec, this.parent.clientWidth];
    const { series, x: xAxis = {}, y: yAxis = {}, height = 220 } = spec;
    const width = this.#width || 480;
    const [left, right, top, bottom] = [
      46,
      width - 16,
      yAxis.label ? 24 : 10,
      height - (xAxis.label ? 38 : 22),
    ];
    const points = series.flatMap((one) => one.points);
    const xs = [...new Set(points.map((point) => point.x))].sort((a, b) => a - b);
    const ys = points
      .flatMap(({ y, low = y, high = y }) => [low, y, high])
      .concat(spec.reference ?? [], spec.bars ? 0 : []);
    const inset = spec.bars ? (right - left) / (2 * xs.length + 2) : 0;
    const x = MokuChart.#scale(xAxis, xs, [left + inset, right - inset, 70]);
    const y = MokuChart.#scale(yAxis, ys, [bottom, top, 30]);

    this.parent.replaceChildren();
    const label = [yAxis.label, xAxis.label].filter(Boolean).join(" by ") || "Chart";
    const svg = mokuSvg(this.parent, "svg", {
      class: "moku-chart",
      viewBox: `0 0 ${width} ${height}`,
      height,
      role: "img",
      "aria-label": label,
    });
    /** @type {(style: string, value: number) => void} */
    const level = (style, value) =>
      void mokuSvg(svg, "path", { class: style, d: `M${left} ${y.place(value)}H${right}` });
    for (const tick of y.ticks) {
      level("rule", tick);
      mokuSvg(
        svg,
        "text",
        { x: left - 6, y: y.place(tick) + 4, "text-anchor": "end" },
        MokuChart.format(tick, yAxis),
      );
    }
    for (const tick of x.ticks) {
      mokuSvg(
        svg,
        "text",
        { x: x.place(tick), y: bottom + 16, "text-anchor": "middle" },
        MokuChart.format(tick, xAxis),
      );
    }
    mokuSvg(svg, "text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, xAxis.label);
    mokuSvg(svg, "text", { x: 0, y: 12 }, yAxis.label);
    if (spec.reference !== undefined) level("reference", spec.reference);
    if (spec.cursor !== undefined)
      mokuSvg(svg, "path", { class: "cursor", d: `M${x.place(spec.cursor)} ${top}V${bottom}` });

    const room = xs
      .slice(1)
      .reduce((least, next, i) => Math.min(least, x.place(next) - x.place(xs[i])), 2 * inset);
    const bar = (0.85 * room) / series.length;
    series.forEach(({ name, points }, index) => {
      const group = mokuSvg(svg, "g", { class: `series-${index % 8}` });
      const ranged = points.filter((point) => point.low !== undefined && point.high !== undefined);
      /** @type {(some: MokuChartPoint[], key: "y" | "low" | "high") => string[]} */
      const trace = (some, key) =>
        some.map((point) => `${x.place(point.x)},${y.place(point[key] ?? point.y)}`);
      if (!spec.bars) {
        const band = trace(ranged, "low").concat(trace(ranged, "high").reverse());
        mokuSvg(group, "polygon", { class: "band", points: band.join(" ") });
        mokuSvg(group, "polyline", { class: "line", points: trace(points, "y").join(" ") });
      }
      for (const point of points) {
        const [cx, cy] = [
          x.place(point.x) + (spec.bars ? bar * (index - (series.length - 1) / 2) : 0),
          y.place(point.y),
        ];
        const { low, high } = point;
        const isRanged = low !== undefined && high !== undefined;
        const isShown = point.mark || points.length <= 24;
        const shape = spec.bars
          ? mokuSvg(group, "rect", {
              x: cx - bar / 2,
              y: Math.min(cy, y.place(0)),
              width: bar,
              height: Math.abs(y.place(0) - cy),
            })
          : mokuSvg(group, "circle", {
              class: point.mark ?? (isShown ? "" : "unseen"),
              cx,
              cy,
              r: point.mark ? 4.5 : 3,
            });
        if (isRanged && isShown)
          mokuSvg(group, "path", { class: "whisker", d: `M${cx} ${y.place(low)}V${y.place(high)}` });
        const range = isRanged
          ? ` (${MokuChart.format(low, yAxis)} to ${MokuChart.format(high, yAxis)})`
          : "";
        const where = [name, `${xAxis.label ?? "at"} ${MokuChart.format(point.x, xAxis)}`]
          .filter(Boolean)
          .join(", ");
        mokuSvg(shape, "title", {}, `${where}: ${MokuChart.format(point.y, yAxis)}${range}`);
      }
    });
    if (spec.onPick && xs.length) {
      svg.classList.add("pickable");
      // Not on a click, which is lost if the chart is redrawn while the button is down.
      svg.addEventListener("pointerdown", (event) => {
        const distance = (/** @type {number} */ value) =>
          Math.abs(x.place(value) + svg.getBoundingClientRect().left - event.clientX);
        spec.onPick?.(xs.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
      });
    }
    if (series.length > 1) this.#legend(series.map((one) => one.name ?? ""));
  }

  /** @param {string[]} names */
  #legend(names) {
    const legend = Object.assign(document.createElement("div"), { className: "moku-legend" });
    names.forEach((name, index) => {
      legend.append(
        Object.assign(document.createElement("span"), {
          className: `series-${index % 8}`,
          textContent: name,
        }),
      );
    });
    this.parent.append(legend);
  }
}
