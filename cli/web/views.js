// The pictures of simulate's other views, each from its part of the command's JSON document.

function drawWindows(card, result) {
    const {functions: [{name, series}], count} = result.windows, duration = result.setup.duration_s;
    caption(card, `${name}, in ${countText(count)} windows of one run`, [["truth", "truth"], ["curve", "samples"]]);
    const read = series.filter(window => window.estimate !== null), estimates = read.map(window => window.estimate);
    const told = `They read ${percentText(Math.min(...estimates, 1))} to ${percentText(largest(estimates))}.`;
    const chart = new Chart(card.box, told, {top: 0.7});
    const top = largest(series.flatMap(window => [window.estimate, 2 * window.true_share]));
    const x = linear([0, duration], chart.across), y = linear([0, Math.min(roundTop(top || 1), 1)], chart.upward);
    const points = (windows, key) => windows.map(window => [x(window.start_s + duration / count / 2), y(window[key])]);
    chart.yAxis(y, percentText);
    chart.xAxis(x, timeText);
    chart.path("curve", points(read, "estimate"));
    chart.path("truth", points(series, "true_share"));
}

function drawSpectrum(card, result) {
    const {samples, lines, function: name} = result.spectrum, {amplitudes, up_to_hz: highest} = samples;
    caption(card, `The frequencies in the samples of ${name}`, [["bar", "real"], ["false", "folded here from above"]]);
    const standing = lines.filter(line => line.sampled_amplitude > Math.max(0.04, 5 * result.spectrum.floor));
    const told = standing.map(line => `${rateText(line.frequency_hz)} shows at ${rateText(line.alias_hz)}.`);
    const chart = new Chart(card.box, told.join(" ") || "No frequency stands out.", {top: 1.6});
    const x = linear([0, highest], [chart.left + 8, chart.right]);
    const y = linear([0, Math.max(0.7, largest(amplitudes))], chart.upward);
    chart.yAxis(y, percentText);
    chart.xAxis(x, rateText);
    chart.path(
        "curve faint", amplitudes.map((amplitude, i) => [x(highest * i / (amplitudes.length - 1)), y(amplitude)]));
    const labelled = [];
    for (const line of standing) {
        const folded = line.frequency_hz > highest, cx = x(line.alias_hz), cy = y(line.sampled_amplitude);
        chart.line(folded ? "spike false" : "spike", cx, chart.bottom, cx, cy);
        if (labelled.some(([px, py]) => Math.abs(px - cx) < 4.4 * chart.em && Math.abs(py - cy) < 1.2 * chart.em))
            continue;
        labelled.push([cx, cy]);
        chart.text(folded ? "label false" : "label count", cx, cy - 0.5 * chart.em, rateText(line.frequency_hz));
    }
}

function drawLatency(card, result) {
    const {functions, cause} = result.latency, culprit = functions.find(row => row.name === cause);
    const caught = culprit && `${percentText(culprit.caught, 2)} of late passes have a sample in ${cause}`;
    drawPairs(card, {
        title: caught || "No function makes a pass late",
        names: ["share of all samples", "of those in late passes"],
        rows: functions.filter(row => row.share > 0 || row.late_share > 0)
                  .slice(0, 8)
                  .map(row => [row.name, row.share, row.late_share]),
        top: Math.max(0.7, ...functions.flatMap(row => [row.share, row.late_share])),
        format: share => percentText(share, 2),
    });
}

function drawCorrelation(card, result) {
    const rows = result.correlation.functions.slice(0, 8).map(row => [row.name, row.true_rate, row.rate]);
    drawPairs(card, {
        title: "Each function's rate",
        names: ["truth", "from the samples"],
        rows,
        top: largest(rows.flatMap(row => row.slice(1))),
        format: rate => digits(rate, 2),
    });
}

function drawTracing(card, result) {
    const {functions, every_call: traced} = result.tracing;
    drawPairs(card, {
        title: `Tracing makes the run ${percentText(traced.overhead, 2)} longer`,
        names: ["true share", "as traced"],
        rows: functions.filter(row => row.true_share > 0)
                  .slice(0, 8)
                  .map(row => [row.name, row.true_share, row.traced_share]),
        top: 1,
        format: percentText,
    });
}

const VIEWS = {
    windows: drawWindows,
    spectrum: drawSpectrum,
    latency: drawLatency,
    correlation: drawCorrelation,
    tracing: drawTracing
};
const PICTURES = {
    signal: drawSignal, clock: drawClock, timing: drawTiming, estimates: drawEstimates, intervals: drawIntervals,
    shares: drawShares, ...VIEWS,
};

