// Zoom and search. Names are only ever read and written as text.
"use strict";
(() => {
    const svg = document.documentElement, layer = document.getElementById("frames");
    const [margin, padding, column, fewest] = ["margin", "padding", "column", "fewest"].map(key => +layer.dataset[key]);
    const leastWidth = svg.viewBox.baseVal.width, height = svg.viewBox.baseVal.height;
    const frames = Array.from(layer.children, node => {
        const [title, rect, text] = node.children, [start, share] = node.dataset.span.split(" ").map(Number);
        const name = title.textContent.split("\n", 1)[0], top = +rect.getAttribute("y");
        return {node, rect, text, name, start, share, top, mark: node.dataset.mark || ""};
    });
    const root = frames[0], frameOf = new Map(frames.map(frame => [frame.node, frame]));
    const named = frames.slice(1).filter(frame => !("standIn" in frame.node.dataset));
    let zoomed = root;

    function add(parent, tag, attributes, namespace = parent.namespaceURI) {
        const child = parent.appendChild(document.createElementNS(namespace, tag));
        for (const key in attributes) child.setAttribute(key, attributes[key]);
        return child;
    }

    const barWidth = 500, bar = add(svg, "foreignObject", {y: 4, width: barWidth, height: 26});
    const row = add(bar, "div", {style: "display: flex; gap: 8px; justify-content: end; align-items: center; " +
                                        "font: 12px sans-serif; padding: 2px"}, "http://www.w3.org/1999/xhtml");
    const tally = add(row, "span", {id: "tally"}), reset = add(row, "button", {id: "reset"});
    const search = add(row, "input", {id: "search", type: "search", size: 14, placeholder: "Search ( / )"});
    layer.style.cursor = "pointer";

    // East Asian scripts and pictures, which take two columns, start at U+2E80.
    function fitting(characters, columns) {
        return characters.filter(character => (columns -= character >= "\u2e80" ? 2 : 1) >= 0);
    }

    function fitted(name, columns) {
        const characters = Array.from(name), head = Math.floor((columns - 1) / 3);
        if (fitting(characters, columns).length === characters.length) return name;
        const start = fitting(characters, head), end = fitting(characters.reverse(), columns - 1 - head).reverse();
        return [...start, "…", ...end].join("");
    }

    function place(frame, x, width) {
        frame.rect.setAttribute("x", x);
        frame.rect.setAttribute("width", width > 3 ? width - 1 : width);
        const columns = Math.floor((width - 2 * padding) / column);
        if (columns < fewest && !frame.text) return;
        frame.text = frame.text || add(frame.node, "text", {y: frame.top + 12});
        frame.text.setAttribute("x", x + padding);
        frame.text.textContent = columns < fewest ? "" : frame.mark + fitted(frame.name, columns - frame.mark.length);
    }

    // Frames nest, so the middle of the narrower one decides, whatever the rounding.
    function holds(outer, inner) {
        const middle = inner.start + inner.share / 2;
        return outer.top <= inner.top && middle >= outer.start && middle <= outer.start + outer.share;
    }

    function draw() {
        const width = Math.max(window.innerWidth - 20, leastWidth), room = width - 2 * margin;
        const scale = room / zoomed.share;
        svg.setAttribute("width", width);
        svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
        bar.setAttribute("x", width - margin - barWidth);
        reset.textContent = zoomed === root ? "Click a frame to zoom" : "Reset zoom";
        reset.disabled = zoomed === root;
        for (const frame of frames) {
            const within = holds(zoomed, frame), isCaller = !within && holds(frame, zoomed);
            frame.node.style.display = within || isCaller ? "" : "none";
            frame.node.classList.toggle("caller", isCaller);
            if (isCaller) place(frame, margin, room);
            if (within) place(frame, margin + scale * (frame.start - zoomed.start), scale * frame.share);
        }
    }

    function zoom(frame) {
        zoomed = frame;
        draw();
    }

    // A match comes before the matches that it calls, whose samples it already has.
    function find() {
        const wanted = search.value.toLowerCase();
        let count = 0, share = 0, outer = null;
        for (const frame of named) {
            const found = wanted !== "" && frame.name.toLowerCase().includes(wanted);
            frame.node.classList.toggle("found", found);
            count += found;
            if (!found || (outer && holds(outer, frame))) continue;
            outer = frame;
            share += frame.share;
        }
        const frameWord = count === 1 ? "frame" : "frames";
        const bound = named.length + 1 < frames.length ? "or more" : "of all";
        tally.textContent = wanted && `${count} ${frameWord}, ${+(100 * share).toPrecision(3)}% ${bound}`;
    }

    layer.addEventListener("click", event => zoom(frameOf.get(event.target.parentNode) || zoomed));
    reset.addEventListener("click", () => zoom(root));
    search.addEventListener("input", find);
    window.addEventListener("resize", draw);
    window.addEventListener("keydown", event => {
        if (event.key === "Escape" && event.target !== search) zoom(root);
        if (event.key !== "/" || event.target === search) return;
        event.preventDefault();
        search.focus();
    });
    draw();
})();
