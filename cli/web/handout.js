// The handout: each lesson's picture, with a slider over its frames.

const spaced = name => name.replace(/^([\d.]+)([a-zA-Z]+)$/, "$1 $2").replace(" us", " µs");

// The figures that a picture is about. A view has its own, in its title.
function figuresFor(kinds, several) {
    if (kinds.includes("intervals")) return ["rmse", "coverage"];
    if (!kinds.includes("estimates")) return [];
    return several ? ["mean", "rmse"] : ["missed", "mean", "rmse"];
}

class Stage {
    // `picture` is as lesson_html.c wrote it.
    constructor(element, picture, number) {
        const {frames, start} = picture, id = `slider-${number}`;
        const count = largest(frames.map(frame => frame.results.length));
        Object.assign(this, {element, picture});
        this.rows = Array.from({length: count}, () =>
            html("div", {class: "result"}, html("header"), ...picture.show.map(newCard)));
        this.slider = html("input", {type: "range", id, min: 0, max: frames.length - 1, value: start});
        this.chosen = html("output", {for: id});
        this.stops = html("div", {class: "stops", "aria-hidden": "true"},
            ...frames.map(frame => html("span", {}, spaced(frame.name))));
        this.command = html("pre", {class: "command"});
        element.classList.toggle("several", count > 1);
        element.append(...this.rows, html("div", {class: "chooser"},
            html("div", {}, html("label", {for: id}, picture.slider), this.chosen),
            html("div", {}, this.slider, this.stops)));
        element.parentElement.querySelector("summary")
            .after(html("p", {}, "The picture, as the slider stands:"), this.command);
        this.slider.addEventListener("input", () => this.draw());
        onResize(element, () => this.draw());
    }

    drawRow(row, result) {
        const {frames, show} = this.picture, [header, ...cards] = row.children;
        const figures = figuresFor(show, this.rows.length > 1), judged = !show.some(kind => VIEWS[kind]);
        header.replaceChildren(html("h3", {}, judged && verdict(result), result.title), figureList(result, figures));
        // One scale serves every frame, so that what moves is the data.
        const peers = frames.flatMap(frame => frame.results);
        show.forEach((kind, i) => PICTURES[kind](cards[i], result, {peers}));
    }

    draw() {
        const {frames} = this.picture, stop = Number(this.slider.value), frame = frames[stop];
        this.rows.forEach((row, i) => {
            row.hidden = !frame.results[i];
            if (!row.hidden) this.drawRow(row, frame.results[i]);
        });
        this.chosen.textContent = spaced(frame.name);
        this.command.textContent = frame.command;
        this.slider.setAttribute("aria-valuetext", frame.name);
        this.slider.style.setProperty("--filled", 100 * stop / Math.max(frames.length - 1, 1) + "%");
        [...this.stops.children].forEach((label, i) => label.classList.toggle("chosen", i === stop));
    }
}

const pictures = JSON.parse(byId("data").textContent);
const stages = [...document.querySelectorAll(".stage")].map((element, i) => new Stage(element, pictures[i], i + 1));
// Twice, since a picture's title and rows can change the room of the one beside it.
for (const stage of [...stages, ...stages]) stage.draw();

// A clock's samples land when it first comes into sight.
const observer = new IntersectionObserver(entries => {
    for (const {target} of entries.filter(entry => entry.isIntersecting)) {
        observer.unobserve(target);
        target.replay();
    }
}, {threshold: 0.6});
for (const clock of document.querySelectorAll(".card.clock")) observer.observe(clock);
document.body.dataset.progress = "done";
