// What every picture is made of: elements, scales, axes and the text of numbers. Text from data is only ever set as
// text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

function filled(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes || {}))
        if (value !== false && value !== undefined) node.setAttribute(name, value);
    node.append(...children.filter(child => child || child === 0));
    return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);
const byId = id => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const largest = values => Math.max(0, ...values.filter(Number.isFinite));
const movesLittle = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// ---- Numbers on axes

const digits = (value, count) => String(Number(value.toPrecision(count)));
const percentText = (share, count = 3) => digits(100 * share, count) + "%";
const countText = count => Math.round(count).toLocaleString("en-US");

function timeText(seconds, count = 4) {
    const units = [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"], [1e-12, "ps"]];
    const [size, name] = units.find(([unit]) => seconds >= unit * 0.99999) || units[4];
    return seconds > 0 ? `${digits(seconds / size, count)} ${name}` : "0";
}

const rateText = hertz => hertz >= 1e6 ? digits(hertz / 1e6, 3) + " MHz"
    : hertz >= 1e3 ? digits(hertz / 1e3, 3) + " kHz" : digits(hertz, 3) + " Hz";

// ---- Scales

// 1, 2 or 5 times a power of ten.
function roundStep(least) {
    const decade = 10 ** Math.floor(Math.log10(least));
    return decade * [1, 2, 5, 10].find(factor => factor * decade >= least * 0.9999);
}

// The end of an axis from 0. There are few, so that a picture keeps its scale while a slider moves.
function roundTop(value) {
    const decade = 10 ** Math.floor(Math.log10(Math.max(value, 1e-9)));
    return decade * [1, 2, 4, 6, 10].find(factor => factor * decade >= value * 0.9999);
}

function linear([low, high], [from, to]) {
    const scale = value => from + (to - from) * (value - low) / (high - low);
    scale.ticks = most => {
        const step = roundStep((high - low) / Math.max(most, 1.5)), ticks = [];
        for (let i = Math.ceil(low / step - 1e-6); i * step <= high + step * 1e-6; i++) ticks.push(i * step);
        return ticks;
    };
    return scale;
}

// ---- A chart, drawn at its box's real size so that its text is never scaled

class Chart {
    // The margins are in ems. `description` is what a screen reader says in place of the picture.
    constructor(box, description, {left = 3.4, right = 1.4, top = 1.5, bottom = 1.8} = {}) {
        this.em = parseFloat(getComputedStyle(box).fontSize);
        this.width = box.clientWidth;
        this.height = box.clientHeight;
        this.left = left * this.em;
        this.right = this.width - right * this.em;
        this.top = top * this.em;
        this.bottom = this.height - bottom * this.em;
        this.root = svg("svg", {viewBox: `0 0 ${this.width} ${this.height}`, role: "img", "aria-label": description});
        box.replaceChildren(this.root);
    }

    get across() { return [this.left, this.right]; }
    get upward() { return [this.bottom, this.top]; }

    add(tag, attributes, ...children) { return this.root.appendChild(svg(tag, attributes, ...children)); }
    line(kind, x1, y1, x2, y2) { return this.add("line", {class: kind, x1, y1, x2, y2}); }
    dot(kind, cx, cy, r) { return this.add("circle", {class: kind, cx, cy, r}); }

    box(kind, x1, y1, x2, y2, attributes) {
        const width = Math.max(x2 - x1, 0), height = Math.abs(y2 - y1);
        return this.add("rect", {class: kind, x: x1, y: Math.min(y1, y2), width, height, ...attributes});
    }

    path(kind, points) {
        return this.add("polyline", {class: kind, points: points.map(point => point.map(v => v.toFixed(1))).join(" ")});
    }

    // A centred text is kept within the picture.
    text(kind, x, y, text, anchor = "middle") {
        const half = anchor === "middle" ? 0.29 * this.em * text.length : 0;
        return this.add("text", {class: kind, x: clamp(x, half, this.width - half), y, "text-anchor": anchor}, text);
    }

    message(text) { this.text("note", this.width / 2, this.height / 2, text); }

    xAxis(scale, format) {
        this.line("axis", this.left, this.bottom, this.right, this.bottom);
        const longest = largest(scale.ticks(8).map(tick => format(tick).length));
        for (const tick of scale.ticks((this.right - this.left) / ((0.75 * longest + 1) * this.em))) {
            this.line("axis", scale(tick), this.bottom, scale(tick), this.bottom + 0.3 * this.em);
            this.text("tick", scale(tick), this.bottom + 1.35 * this.em, format(tick));
        }
    }

    yAxis(scale, format) {
        for (const tick of scale.ticks((this.bottom - this.top) / (1.9 * this.em))) {
            this.line("grid", this.left, scale(tick), this.right, scale(tick));
            this.text("tick", this.left - 0.45 * this.em, scale(tick) + 0.33 * this.em, format(tick), "end");
        }
    }
}

const shortened = (text, most) => text.length <= most ? text : text.slice(0, Math.max(most - 1, 1)) + "…";

// A card holds one picture: its title, its key, and the box that it is drawn in.
function newCard(kind) {
    const card = html("figure", {class: `card ${kind}`},
        html("figcaption", {}, html("span", {class: "title"}), html("span", {class: "key"})),
        html("div", {class: "box"}));
    card.box = card.lastChild;
    return card;
}

// `key` is a list of [the class of a mark, what it means]. Call this before drawing, since it can resize the box.
function caption(card, title, key = []) {
    card.querySelector(".title").textContent = title;
    card.querySelector(".key").replaceChildren(
        ...key.map(([kind, meaning]) => html("span", {}, html("i", {class: `mark ${kind}`}), meaning)));
}

// Calls `redraw` whenever the element's width changes.
function onResize(element, redraw) {
    let width = element.clientWidth;
    new ResizeObserver(() => {
        if (element.clientWidth !== width) requestAnimationFrame(redraw);
        width = element.clientWidth;
    }).observe(element);
}

