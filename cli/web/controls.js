// explore's controls. Each holds a value of the state, which is text as simulate's option takes it.

const asOption = text => text.replace(" ", "").replace("µ", "u");
const SLIDER_STEPS = 600;

// How a slider's place, from 0 to 1, stands for a number.
const evenly = (low, high) =>
    ({number: place => low + (high - low) * place, place: number => (number - low) / (high - low)});
const byRatio = (low, high) => ({
    number: place => low * (high / low) ** place,
    place: number => Math.log(Math.max(number, low) / low) / Math.log(high / low),
});

class Control {
    // `change` takes the control and its new text.
    constructor(name, label, input, change) {
        Object.assign(this, {name, input, change});
        this.note = html("p", {class: "note"});
        this.problem = html("p", {class: "problem", id: `${name}-problem`, role: "alert"});
        filled(input, {id: name, "aria-describedby": this.problem.id}, []);
        const title = html("label", {for: name}, label);
        this.element = html("div", {class: "control"}, title, input, this.note, this.problem);
        input.addEventListener("change", () => change(this, input.value.trim()));
    }

    show(text) {
        if (this.shown !== text) this.input.value = text;
        this.shown = text;
    }

    complain(message) {
        if (this.problem.textContent !== message) this.problem.textContent = message;
        this.input.setAttribute("aria-invalid", Boolean(message));
    }
}

const textField = () => html("input", {type: "text", spellcheck: "false", autocomplete: "off", autocapitalize: "off"});
const options = pairs => pairs.map(([value, text]) => html("option", {value}, text));
const optionGroup = (label, pairs) => html("optgroup", {label}, ...options(pairs));

// A slider, and beside it a field for an exact value.
class Slider extends Control {
    // `write` makes a number into the option's text.
    constructor(name, label, write, change) {
        super(name, label, textField(), change);
        this.slider = html(
            "input", {type: "range", id: `${name}-slider`, min: 0, max: SLIDER_STEPS, step: 1, "aria-label": label});
        this.input.after(this.slider);
        this.element.classList.add("with-slider");
        this.slider.addEventListener("input", () => {
            if (!this.scale) return;
            this.slid = write(this.scale.number(this.slider.value / SLIDER_STEPS));
            change(this, this.slid);
        });
    }

    // The thumb stays where the hand has put it. `otherwise` says what an empty field means.
    place(scale, number, otherwise) {
        this.scale = scale;
        if (this.slid !== this.shown && number !== undefined) this.slider.value = SLIDER_STEPS * scale.place(number);
        this.slider.style.setProperty("--filled", 100 * this.slider.value / SLIDER_STEPS + "%");
        this.slider.setAttribute("aria-valuetext", this.shown || otherwise);
        this.input.placeholder = otherwise;
    }

    enable(enabled) {
        this.input.disabled = this.slider.disabled = !enabled;
        this.element.classList.toggle("disabled", !enabled);
    }
}

const writeTime = count => seconds => asOption(timeText(seconds, count));
const writePercent = share => digits(Math.round(200 * share) / 2, 4) + "%";

// `site` is what controls.c wrote.
function makeControls(site, writePeriod, change) {
    const same = names => names.map(name => [name, name]), controls = {};
    const fileName = site.file && site.file.split("/").pop();
    const add = (group, control) => byId(group).append((controls[control.name] = control).element);
    const slider = (group, name, label, write) => add(group, new Slider(name, label, write, change));
    const menu = (group, name, label, ...items) =>
        add(group, new Control(name, label, html("select", {}, ...items), change));
    menu("sampler-controls", "sampler", "Kind",
        optionGroup("Samplers", same(site.samplers.map(sampler => sampler.name))),
        optionGroup("Real profilers", site.profilers.map(name => [`profiler:${name}`, name])));
    slider("sampler-controls", "period", "Period", writePeriod);
    slider("sampler-controls", "jitter", "Jitter", writePercent);
    slider("sampler-controls", "skid", "Skid", writeTime(2));
    menu("program-controls", "workload", "Workload",
        ...options([["loop", "a simple loop"], ["steps", "typed steps"], ...site.file ? [["file", fileName]] : []]),
        optionGroup("Built in", same(site.workloads)));
    add("program-controls", new Control("steps", "Steps", textField(), change));
    slider("program-controls", "length", "Loop length", writeTime(3));
    slider("program-controls", "share", "Share of hot", writePercent);
    menu("program-controls", "function", "Follow");
    slider("run-controls", "duration", "Duration", writeTime(2));
    slider("run-controls", "phase", "Phase", writeTime(3));
    menu("run-controls", "interval", "Interval", ...options(same(site.intervals)));
    return controls;
}

