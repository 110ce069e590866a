// The error against the period, with a marker that can be dragged, or moved by keys, onto a spike.

const LEAST_ERROR = 1e-5, SNAP_PIXELS = 7;

function logarithmic([low, high], [from, to]) {
    const scale = value => from + (to - from) * Math.log(clamp(value, low, high) / low) / Math.log(high / low);
    scale.invert = place => low * (high / low) ** clamp((place - from) / (to - from), 0, 1);
    scale.ticks = most => {
        const first = Math.floor(Math.log10(low)), last = Math.ceil(Math.log10(high));
        const decades = Array.from({length: last - first + 1}, (_, i) => 10 ** (first + i));
        const choices = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1]].map(factors =>
            decades.flatMap(decade => factors.map(factor => factor * decade))
                .filter(tick => tick >= low * 0.999 && tick <= high * 1.001));
        const fitting = choices.find(ticks => ticks.length <= most), stride = Math.ceil(choices[2].length / most);
        return fitting || choices[2].reverse().filter((_, i) => i % stride === 0);
    };
    return scale;
}

class PeriodCurve {
    // `choose` takes a period: a number, or a spike's exact text.
    constructor(card, choose) {
        Object.assign(this, {card, choose, curve: null, result: null});
        const {box} = card;
        const label = "Period on the error curve. Page Up and Page Down go to the next spike.";
        filled(box, {tabindex: 0, role: "slider", "aria-label": label}, []);
        box.addEventListener("pointerdown", event => {
            box.setPointerCapture(event.pointerId);
            this.dragTo(event);
        });
        box.addEventListener("pointermove", event => box.hasPointerCapture(event.pointerId) && this.dragTo(event));
        box.addEventListener("keydown", event => this.press(event));
    }

    get spikes() { return this.curve.points.filter(point => point.spike && point.rmse > 1.5 * point.independent); }

    dragTo(event) {
        if (!this.x) return;
        const place = event.clientX - this.card.box.getBoundingClientRect().left;
        const distance = point => Math.abs(this.x(point.period) - place);
        const [tallest] = this.spikes.filter(point => distance(point) <= SNAP_PIXELS).sort((a, b) => b.rmse - a.rmse);
        this.moveTo(tallest || {period: this.x.invert(place)});
    }

    press(event) {
        if (!this.x) return;
        const {points} = this.curve, nudged = factor => ({period: this.period * factor});
        const target = {
            ArrowRight: nudged(1.01), ArrowUp: nudged(1.01), ArrowLeft: nudged(1 / 1.01), ArrowDown: nudged(1 / 1.01),
            PageUp: this.spikes.find(point => point.period > this.period * 1.0001) || nudged(1),
            PageDown: this.spikes.reverse().find(point => point.period < this.period / 1.0001) || nudged(1),
            Home: points[0], End: points[points.length - 1],
        }[event.key];
        if (!target) return;
        event.preventDefault();
        this.moveTo(target);
    }

    moveTo({period, spike}) {
        this.period = period;
        this.choose(spike || period);
    }

    // `result` is that of the present period, and the curve may still be that of the settings before.
    draw(result, period) {
        const {card, curve} = this, format = result.setup.event ? countText : timeText;
        this.period = period;
        caption(card,
            `Error by period${curve && curve.trials ? `, from ${curve.trials} runs each` : ""}. Drag the marker`,
            [["curve", "this sampler"], ["independent", "independent samples"]]);
        const chart =
            new Chart(card.box, `The typical error in ${result.name} against the period.`, {left: 3.9, top: 1.9});
        const points = curve ? curve.points.filter(point => point.rmse !== null) : [];
        const told = `${format(period)}, with an error of ${result.figures.rmse}`;
        filled(card.box, {"aria-valuenow": period, "aria-valuetext": told}, []);
        this.x = null;
        if (points.length < 2)
            return chart.message(!curve || curve.pending ? "Working…" : "Too much work to draw. Shorten the run.");
        const range = [points[0].period, points[points.length - 1].period];
        const x = this.x = logarithmic(range, chart.across), y = logarithmic([LEAST_ERROR, 1], chart.upward);
        filled(card.box, {"aria-valuemin": range[0], "aria-valuemax": range[1]}, []);
        chart.yAxis(y, percentText);
        chart.xAxis(x, format);
        const line = key => points.map(point => [x(point.period), y(point[key])]);
        chart.path("area", [[chart.left, chart.bottom], ...line("rmse"), [chart.right, chart.bottom]]);
        chart.path("curve", line("rmse"));
        chart.path("independent", line("independent"));
        const cx = x(period), width = (0.6 * format(period).length + 1.6) * chart.em;
        const left = clamp(cx - width / 2, 0, chart.width - width);
        chart.line("marker", cx, chart.em, cx, chart.bottom);
        chart.box("handle", left, 0, left + width, 1.6 * chart.em, {rx: 0.8 * chart.em});
        chart.text("handle-text", left + width / 2, 1.15 * chart.em, format(period));
        if (result.rmse !== null) chart.dot("handle", cx, y(result.rmse), 0.4 * chart.em);
    }
}

