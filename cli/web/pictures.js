// The pictures of one result. Each takes a card, the result as pictures.c wrote it, and options: `peers` are the
// results whose scale it shares. Colour is never the only difference between two marks.

const MOST_SHARES = 8; // as in pictures.c

const VERDICTS = {
    sound: "Sound",
    noisy: "Noisy",
    beating: "Nearly locked",
    locked: "Locked",
    biased: "Biased",
    unclear: "Locked or biased",
    empty: "No samples",
};

const verdict = result =>
    html("span", {class: `verdict ${result.finding}`}, VERDICTS[result.finding] || result.finding);

// The figures under these keys are text, written as the command writes them.
function figureList(result, keys) {
    const names = {
        truth: `true share of ${result.name}`,
        example: "the first run reads",
        mean: "mean of all runs",
        rmse: "typical error (RMSE)",
        missed: "of runs never see it",
        coverage: `of ${result.figures.method} intervals hold`,
    };
    return html("dl", {class: "figures"}, ...keys.map(key =>
        html("div", {}, html("dt", {}, names[key]), html("dd", {"data-figure": key}, result.figures[key]))));
}

const hitsAmong = samples => samples.filter(([, hit]) => hit).length;
const hitsText = (samples, {name}) => `${hitsAmong(samples)} of the first ${samples.length} samples fall in ${name}.`;

// ---- Along time

function drawLane(chart, lane, x, top, bottom) {
    for (const kind of ["others", "own"])
        for (const [from, to, level] of lane[kind]) chart.box(kind, x(from), top, x(to), bottom, {opacity: level});
}

function drawSignal(card, result, {peers = [result]} = {}) {
    const {lanes, span_s: span, dense, threads} = result.signal, samples = lanes.flatMap(lane => lane.samples);
    const title = dense ? `${result.name} switches too often to draw`
        : threads > lanes.length ? `The start of one run, in ${lanes.length} of ${threads} threads`
                                 : "The start of one run";
    caption(card, title, [["own", `${result.name} runs`], ["hit", "sample in it"], ["miss", "elsewhere"]]);
    card.style.setProperty("--lanes", largest(peers.map(peer => peer.signal.lanes.length)));
    const chart = new Chart(card.box, hitsText(samples, result), {left: threads ? 5.4 : 0.8, right: 0.8, top: 0.3});
    const x = linear([0, 1], chart.across), pitch = (chart.bottom - chart.top - 4) / lanes.length;
    const radius = clamp(Math.min(pitch / 3, 0.4 * chart.width * lanes.length / samples.length), 2.5, 0.42 * chart.em);
    lanes.sort((a, b) => a.thread - b.thread).forEach((lane, row) => {
        const top = chart.top + row * pitch, bottom = top + pitch * (threads ? 0.88 : 1);
        const head = threads ? (top + bottom) / 2 : top + radius + 1;
        drawLane(chart, lane, x, threads ? top : top + pitch * 0.36, bottom);
        if (threads) chart.text("tick", chart.left - 6, head + 0.33 * chart.em, shortened(lane.name, 10), "end");
        for (const [time, hit] of lane.samples) {
            if (!threads) chart.line(hit ? "stem strong" : "stem", x(time), head, x(time), bottom);
            chart.dot(hit ? "hit" : "miss", x(time), head, radius);
        }
    });
    chart.xAxis(linear([0, span], chart.across), time => timeText(time));
}

// Above, when each sample would fall on an even grid, or a row for each of several timers. Below, when it does fall.
function drawTiming(card, result) {
    const {lanes, span_s: span} = result.signal, {samples} = lanes[0], period = result.setup.period_s / span;
    const timers = [...new Set(samples.map(([, , timer]) => timer))].sort((a, b) => a - b);
    const several = timers.length > 1;
    caption(card, several ? `${timers.length} slow timers, merged` : "One timer", [
        ["beat", several ? "a timer's beat" : "an even beat"], ["hit", `sample in ${result.name}`],
        ["miss", "elsewhere"]
    ]);
    const chart = new Chart(card.box, `When the first ${samples.length} samples of ${result.title} fall.`,
        {left: 0.6, right: 0.6, top: 0.5});
    const x = linear([0, 1], chart.across), band = chart.bottom - 1.7 * chart.em, head = band - 0.1 * chart.em;
    const radius = clamp(0.3 * chart.width * period, 2.5, 0.35 * chart.em);
    const rowOf = timer => chart.top + (band - chart.top - 1.2 * chart.em) * timers.indexOf(timer) / timers.length;
    drawLane(chart, lanes[0], x, band, chart.bottom - 4);
    for (const timer of timers) chart.line("grid", chart.left, rowOf(timer), chart.right, rowOf(timer));
    samples.forEach(([time, hit, timer], index) => {
        const due = several ? time : samples[0][0] + index * period;
        if (due <= 1) {
            chart.line("stem", x(due), rowOf(timer), x(time), head);
            chart.box("beat", x(due) - 1.5, rowOf(timer) - 4, x(due) + 1.5, rowOf(timer) + 4);
        }
        chart.dot(hit ? "hit" : "miss", x(time), head, radius);
    });
    chart.xAxis(linear([0, span], chart.across), time => timeText(time));
}

// ---- Round the loop

// The samples land slowly at first, so that the eye can follow one, and then ever faster.
const landedAfter = seconds => 2.5 * seconds + 0.9 * seconds ** 3;

// A picture with new data keeps the samples that have landed, so that a slider moves them and does not start again.
function landSamples(card, count, show) {
    cancelAnimationFrame(card.animation);
    const step = now => {
        const landed = card.startedAt === undefined || movesLittle() ? count
            : clamp(landedAfter((now - card.startedAt) / 1000), 0, count);
        show(landed);
        if (landed < count) card.animation = requestAnimationFrame(step);
    };
    card.replay = () => {
        card.startedAt = performance.now();
        landSamples(card, count, show);
    };
    step(performance.now());
}

function drawClock(card, result) {
    const {own, samples, loop, steady} = result.clock;
    caption(card, steady ? `One turn is one loop of ${loop}` : `No steady loop. One turn is ${loop}`);
    if (!card.querySelector("button")) {
        card.append(html("button", {class: "replay", type: "button"}, "Replay"));
        card.lastChild.addEventListener("click", () => card.replay());
    }
    const chart = new Chart(card.box, "The loop as a clock face. " + hitsText(samples, result));
    const cx = chart.width / 2, cy = chart.height / 2, size = Math.min(cx, cy) - 2, ring = 0.745 * size;
    const at =
        (turn, radius) => [cx + radius * Math.sin(2 * Math.PI * turn), cy - radius * Math.cos(2 * Math.PI * turn)];
    const arc = (kind, from, to, opacity) => chart.add("circle", {
        class: kind, cx, cy, r: ring, pathLength: 1, opacity, "stroke-width": 0.49 * size,
        "stroke-dasharray": `0 ${from} ${to - from} 1`, transform: `rotate(-90 ${cx} ${cy})`,
    });
    arc("face", 0, 1, 1);
    for (const [from, to, level] of own) arc("face-own", from, to, level);
    // Later samples lie further out, so that those at one point of the loop make a spoke, and a drift makes a spiral.
    const places = samples.map(([turn], i) => at(turn, size * (0.555 + 0.385 * i / samples.length)));
    const dots =
        samples.map(([, hit], i) => chart.dot(hit ? "hit" : "miss", ...places[i], Math.max(0.024 * size, 2.4)));
    const hand = chart.add("line", {class: "hand"}), newest = chart.dot("newest", cx, cy, 0.055 * size);
    const reading = chart.text("reading", cx, cy + 0.02 * size, ""), unit = chart.text("tick", cx, cy + 0.2 * size, "");
    reading.style.fontSize = 0.165 * size + "px";
    unit.textContent = "in " + shortened(result.name, Math.floor(1.4 * size / chart.em) - 3);
    landSamples(card, samples.length, landed => {
        const count = Math.floor(landed), moving = count > 0 && landed < samples.length;
        dots.forEach((dot, i) => dot.setAttribute("visibility", i < count ? "visible" : "hidden"));
        reading.textContent = `${hitsAmong(samples.slice(0, count))} of ${count}`;
        for (const mark of [hand, newest]) mark.setAttribute("visibility", moving ? "visible" : "hidden");
        if (!moving) return;
        const turn = samples[count - 1][0], [x1, y1] = at(turn, size / 2), [x2, y2] = at(turn, size);
        filled(hand, {x1, y1, x2, y2}, []);
        filled(newest, {cx: places[count - 1][0], cy: places[count - 1][1], opacity: 1 - landed + count}, []);
    });
}

// ---- Many runs

// From 0 to a round share, with the truth no further right than the middle; or, zoomed, just what there is.
function shareRange(values, truth, zoomed) {
    const low = Math.min(...values, truth), high = Math.max(...values, truth), pad = (high - low) / 12 || 0.001;
    return zoomed ? [Math.max(low - pad, 0), Math.min(high + pad, 1)]
        : [0, Math.min(roundTop(Math.max(high, 1.6 * truth, 1e-6)), 1)];
}

const runsText = count => countText(count) + (count === 1 ? " run" : " runs");
const binEnds = ({estimates: {first, width, counts}}) =>
    counts.length ? [first, first + width * (counts.length - 1)] : [];

// Bins too narrow to see are drawn together, as [the middle, the runs].
function visibleBins({first, width, counts}, joined) {
    const bins = new Map();
    counts.forEach((count, i) => {
        const number = Math.round(Math.round(first / width + i) / joined);
        if (count) bins.set(number, (bins.get(number) || 0) + count);
    });
    return [...bins].map(([number, count]) => [number * joined * width, count]);
}

function drawEstimates(card, result, {peers = [result], zoomed} = {}) {
    const {estimates, figures} = result, {runs} = estimates;
    caption(card, `The share of ${result.name}, as read by ${runsText(runs)}`);
    const ends = binEnds(result).map(share => percentText(share));
    const told = `A histogram of estimates from ${ends.join(" to ")}. The truth is ${figures.truth}.`;
    const chart = new Chart(card.box, told, {left: 1.4, top: 1.6});
    if (!runs) return chart.message("No run has a sample.");
    const range =
        shareRange(peers.filter(peer => peer.name === result.name).flatMap(binEnds), result.true_share, zoomed);
    const inset = 0.6 * chart.em, x = linear(range, [chart.left + inset, chart.right - inset]);
    const joined = Math.ceil(4 / (x(estimates.width) - x(0))), bins = visibleBins(estimates, joined);
    const y = linear([0, largest(bins.map(([, count]) => count))], [chart.bottom, chart.top + 1.4 * chart.em]);
    const apart =
        bins.length <= 4 && bins.every(([share], i) => i === 0 || x(share) - x(bins[i - 1][0]) > 6.5 * chart.em);
    const pitch = x(estimates.width * joined) - x(0),
          half = apart ? 0.7 * chart.em : Math.min(pitch / 2 - 0.5, inset * 2);
    for (const [share, count] of bins) {
        const top = Math.min(y(count), chart.bottom - 2);
        chart.box("bar", x(share) - half, chart.bottom, x(share) + half, top, {"data-runs": count});
    }
    chart.xAxis(x, share => percentText(share, 6));
    chart.line("truth", x(result.true_share), chart.top - 0.2 * chart.em, x(result.true_share), chart.bottom);
    chart.text("label", x(result.true_share), chart.top - 0.55 * chart.em, `truth ${figures.truth}`);
    for (const [share, count] of apart ? bins : [])
        chart.text("label count", x(share), y(count) - 0.4 * chart.em, runsText(count));
}

function drawIntervals(card, result, {peers = [result]} = {}) {
    const {runs, covered, method, confidence} = result.intervals;
    const title = `${covered} of ${runs.length} ${method} ${confidence} intervals hold`;
    caption(card, title, [["held", "holds"], ["failed", "misses"], ["truth", "truth"]]);
    const chart = new Chart(card.box, title + " the true share.", {top: 0.7, bottom: 0.7, right: 0.4});
    if (!runs.length) return chart.message("No run has a sample.");
    const ends = peers.flatMap(peer => peer.intervals.runs).flatMap(([, low, high, truth]) => [low, high, truth]);
    const y = linear(shareRange(ends, result.true_share, true), chart.upward);
    const x = linear([-0.8, runs.length - 0.2], chart.across), radius = clamp((x(1) - x(0)) * 0.34, 1.7, 4);
    chart.yAxis(y, share => percentText(share, 6));
    runs.forEach(([estimate, low, high, , holds], i) => {
        const cx = x(i), cy = y(estimate), arm = radius * 1.1;
        chart.line(holds ? "range held" : "range failed", cx, y(low), cx, y(high));
        if (holds) chart.dot("bar", cx, cy, radius);
        else for (const rise of [arm, -arm]) chart.line("range failed", cx - arm, cy - rise, cx + arm, cy + rise);
    });
    chart.path("truth", runs.flatMap(([, , , truth], i) => [[x(i - 0.5), y(truth)], [x(i + 0.5), y(truth)]]));
}

// Two bars for each row of [name, what is true, what is measured].
function drawPairs(card, {title, names, rows, top, format, room = rows.length}) {
    caption(card, title, [["true", names[0]], ["bar", names[1]]]);
    card.style.setProperty("--rows", room);
    const text = value => value === null ? "-" : format(value);
    const width = clamp(largest(rows.map(([name]) => name.length)), 4, Math.floor(card.box.clientWidth / 24));
    const told = rows.map(([name, truth, read]) => `${name}: ${names[0]} ${text(truth)}, ${names[1]} ${text(read)}.`);
    const chart = new Chart(card.box, told.join(" "), {left: 0.58 * width + 0.9, right: 3.4, top: 0.2, bottom: 0.2});
    const x = linear([0, top || 1], chart.across), pitch = (chart.bottom - chart.top) / rows.length;
    const thickness = Math.min(pitch * 0.39, 1.7 * chart.em);
    rows.forEach(([name, ...values], row) => {
        const middle = chart.top + (row + 0.5) * pitch;
        chart.text("label", chart.left - 0.6 * chart.em, middle + 0.35 * chart.em, shortened(name, width), "end");
        values.forEach((value, i) => {
            const centre = middle + (i - 0.5) * (thickness + 1);
            chart.box(i ? "bar" : "true", x(0), centre - thickness / 2, Math.max(x(value), x(0) + 1),
                centre + thickness / 2, {rx: 2});
            chart.text(
                i ? "tick count" : "tick", x(value) + 0.4 * chart.em, centre + 0.33 * chart.em, text(value), "start");
        });
    });
}

// Where the peers' functions all fit, each keeps its row, even in a result that gives it nothing.
function drawShares(card, result, {peers = [result]} = {}) {
    const fullest = [...peers].sort((a, b) => b.shares.length - a.shares.length);
    const every = [...new Set(fullest.flatMap(peer => peer.shares.map(row => row.name)))];
    const rowOf = name => result.shares.find(row => row.name === name) || {name, true_share: 0, mean: 0};
    const shares = every.length < MOST_SHARES ? every.map(rowOf) : result.shares;
    drawPairs(card, {
        title: "Each function's share",
        names: ["truth", "mean of the runs"],
        rows: shares.map(row => [row.name, row.true_share, row.mean]),
        room: Math.min(every.length, MOST_SHARES),
        top: largest(peers.flatMap(peer => peer.shares).flatMap(row => [row.true_share, row.mean])),
        format: share => percentText(share, share < 0.1 ? 2 : 3),
    });
}

