// The page of simprof explore: its state, its requests, and what it draws of their answers.

const site = JSON.parse(byId("data").textContent);
const PERIOD_REACH = 3;     // as in experiments/period_curve.c
const PATIENCE_MS = 250;    // a first answer that takes longer is dropped when a control moves again
const SETTLING_MS = 120;    // the controls rest this long before the full answer is asked for

// The address holds what differs from the command line. `around` is the middle of the period's slider and curve.
const START = {...site.start, around: "", zoom: ""};
const state = {...START};
let frame = null, lastMoved = "period";

const cards = {};
for (const kind of ["clock", "signal", "period", "estimates", "intervals", "view", "shares"])
    cards[kind] = byId(kind === "view" || kind === "shares" ? "extras" : "pictures").appendChild(newCard(kind));
cards.view.hidden = cards.shares.hidden = true;
const byEvents = () => Boolean(frame && frame.results[0].setup.event);
const writePeriod = period => byEvents() ? String(Math.max(Math.round(period), 1)) : writeTime(4)(period);
const periodOf = setup => setup.event ? setup.period_events : setup.period_s;
const controls = makeControls(site, writePeriod, (control, text) => set(control.name, text));
const periodCurve =
    new PeriodCurve(cards.period, period => set("period", typeof period === "string" ? period : writePeriod(period)));

// ---- State

function set(name, text) {
    lastMoved = name;
    if (name === "sampler") {
        const profiler = text.startsWith("profiler:") ? text.slice("profiler:".length) : "";
        const {most_jitter: most} = site.samplers.find(sampler => sampler.name === text) || {};
        if (profiler) state.period = "";
        if (parseFloat(state.jitter) > 100 * most && most > 0) state.jitter = writePercent(most);
        Object.assign(state, {profiler, sampler: profiler ? "" : text});
    } else {
        state[name] = text;
    }
    if (name === "jitter" && state.sampler === "fixed") state.sampler = "jitter";
    if (name === "workload") Object.assign(state, {function: "", phase: ""}, byEvents() && {period: "", around: ""});
    showState();
    refresh();
}

function readAddress() {
    const kept = new URLSearchParams(location.search);
    for (const name of Object.keys(START)) state[name] = kept.has(name) ? kept.get(name) : START[name];
}

function writeAddress() {
    const changed = new URLSearchParams(Object.entries(state).filter(([name, value]) => value !== START[name]));
    history.replaceState(null, "", location.pathname + (String(changed) && "?" + changed));
}

// ---- Showing it

function showState() {
    const sampler = site.samplers.find(type => type.name === state.sampler);
    const jitters = Boolean(sampler && sampler.most_jitter);
    const kind = state.profiler ? `profiler:${state.profiler}` : state.sampler;
    const shown = {...state, sampler: kind, jitter: jitters ? state.jitter : ""};
    for (const [name, control] of Object.entries(controls)) control.show(shown[name]);
    controls.sampler.input.title = sampler ? sampler.about : "";
    controls.jitter.enable(jitters || state.sampler === "fixed");
    controls.steps.element.hidden = state.workload !== "steps";
    controls.length.element.hidden = controls.share.element.hidden = state.workload !== "loop";
    byId("zoom").checked = Boolean(state.zoom);
}

// The sliders' places come from the answer, since only simprof reads an option's text.
function placeSliders({results: [result], pass_s: pass, functions, about}) {
    const {setup} = result, period = periodOf(setup), around = Number(state.around), written = writeTime(4);
    const {most_jitter: most} = site.samplers.find(type => type.name === setup.sampler);
    const loop = state.workload === "loop", middle = 10 ** Math.round(Math.log10(pass));
    controls.period.place(byRatio(around / PERIOD_REACH, around * PERIOD_REACH), period, writePeriod(period));
    controls.jitter.place(evenly(0, most || 1), setup.jitter, most ? percentText(setup.jitter) : "none");
    controls.skid.place(evenly(0, Math.min(pass, setup.period_s || pass)), setup.skid_s, "0");
    controls.length.place(byRatio(middle / 3.1, middle * 3.1), pass, written(pass));
    controls.share.place(evenly(0.005, 0.995), loop ? parseFloat(state.share) / 100 : 0, "20%");
    controls.duration.place(byRatio(0.01, 1000), setup.duration_s, written(setup.duration_s));
    controls.phase.place(evenly(0, pass), setup.phase_s || 0, "random");
    controls.workload.note.textContent = about || "";
    const names = functions.includes(result.function) ? functions : [result.function, ...functions];
    const menu = controls.function.input;
    if (String([...menu.options].map(option => option.value)) !== String(names))
        menu.replaceChildren(...options(names.map(name => [name, shortened(name, 40)])));
    menu.value = result.function;
    controls.interval.input.value = result.figures.method;
}

function draw() {
    if (!frame) return;
    const [result] = frame.results, zoomed = Boolean(state.zoom), view = Object.keys(VIEWS).find(kind => result[kind]);
    cards.shares.hidden = result.shares.length <= 2;
    cards.view.hidden = !view && (cards.view.hidden || frame.conclusion !== undefined);
    for (const kind of ["clock", "signal", "estimates", "intervals", "shares"])
        if (!cards[kind].hidden) PICTURES[kind](cards[kind], result, {zoomed});
    if (view) VIEWS[view](cards.view, result);
    periodCurve.draw(result, periodOf(result.setup));
}

const commandBlock = command => html("pre", {class: "command"}, html("code", {}, command));

function showFrame() {
    const [result] = frame.results, {figures} = result, concluded = frame.conclusion !== undefined;
    const size = `${figures.runs} runs${frame.rough ? " so far" : ""}, of ${figures.samples} samples each`;
    byId("summary").replaceChildren(
        html("div", {class: "finding"}, verdict(result), html("p", {}, `${result.title}. ${size}.`)),
        figureList(result, ["truth", "example", "rmse", "missed", "coverage"]));
    byId("command").textContent = frame.command;
    if (concluded) {
        const cures = frame.cure ? [frame.cure.record_command, frame.cure.command].filter(Boolean) : [];
        byId("conclusion").replaceChildren(html("p", {}, frame.conclusion),
            html("div", {class: "cures"}, ...cures.map(commandBlock)),
            ...frame.warnings.map(warning => html("p", {class: "note"}, "Warning: " + warning)));
        byId("table").textContent = frame.page;
    }
    placeSliders(frame);
    draw();
}

// "rough" while a fuller answer is to come, "done" after it, and "refused" where there is none.
function showProgress(progress) {
    document.body.dataset.progress = progress;
    byId("conclusion").setAttribute("aria-busy", progress === "rough");
}

// A message that starts with an option belongs to that control, and any other to the one that was moved last.
function complain(message) {
    const [, option = "", rest] = /^--([a-z]+): (.*)/s.exec(message) || [];
    const named = {rate: "period", workload: state.workload === "steps" ? "steps" : "workload"}[option] || option;
    const shown =
        [controls[named], controls[lastMoved], controls.workload].find(control => control && !control.element.hidden);
    for (const control of Object.values(controls))
        control.complain(control !== shown ? "" : control === controls[named] ? rest : message);
}

// ---- Asking

let request = null, curveOf = null;

async function ask(route, values, signal) {
    const response = await fetch(`${route}?${new URLSearchParams(values)}`, {signal});
    const answer = await response.json();
    if (answer.error) throw new RangeError(answer.error);
    return answer;
}

async function fetchFrame(values, signal) {
    frame = await ask("frame", values, signal);
    complain("");
    // The page keeps to one function and one range of periods, until the workload or the period leaves them.
    const {function: followed, setup} = frame.results[0], period = periodOf(setup);
    if (!state.function && state.workload === values.workload) state.function = values.function = followed;
    if (!(Math.abs(Math.log(period / state.around)) < Math.log(PERIOD_REACH * 1.01))) state.around = digits(period, 3);
    values.around = state.around;
    showFrame();
}

async function fetchCurve(values, signal) {
    const key = JSON.stringify({...values, period: "", quick: "", zoom: "", interval: ""}), {curve} = periodCurve;
    if (key === curveOf && (values.quick || !curve.pending)) return;
    // The other pictures stand even where the curve is too much work.
    const answer = await ask("curve", {...values, around: writePeriod(Number(values.around))}, signal)
        .catch(error => error instanceof RangeError ? {points: []} : Promise.reject(error));
    curveOf = key;
    periodCurve.curve = {...answer, pending: answer.rough && Boolean(values.quick)};
    periodCurve.draw(frame.results[0], periodOf(frame.results[0].setup));
}

// First the pictures, from as many runs as are quick; then, if nothing has moved, all that the command gives.
async function answer(own) {
    const {signal} = own.controller, values = {...state, quick: "1"};
    await fetchFrame(values, signal);
    await fetchCurve(values, signal);
    own.drawn = true;
    if (own.stale) return;
    await new Promise(resolve => setTimeout(resolve, SETTLING_MS));
    if (signal.aborted) return;
    writeAddress();
    values.quick = "";
    await fetchFrame(values, signal);
    await fetchCurve(values, signal);
    showProgress("done");
}

// A first answer that is on its way may finish, or a drag would draw nothing until it ended. Any other is dropped.
async function refresh() {
    showProgress("rough");
    if (request && !request.drawn && performance.now() - request.started < PATIENCE_MS) {
        const waiting = request;
        if (!waiting.stale) setTimeout(() => request === waiting && refresh(), PATIENCE_MS);
        waiting.stale = true;
        return;
    }
    if (request) request.controller.abort();
    const own = request = {controller: new AbortController(), started: performance.now()};
    try {
        await answer(own);
    } catch (error) {
        if (request === own && !own.stale) {
            writeAddress();
            complain(
                error instanceof RangeError ? error.message : "simprof explore does not answer. Is it still running?");
            showProgress("refused");
        }
    }
    if (request !== own) return;
    request = null;
    if (own.stale) refresh();
}

// ---- Starting

byId("zoom").addEventListener("change", event => {
    state.zoom = event.target.checked ? "1" : "";
    writeAddress();
    draw();
});
byId("reseed").addEventListener("click", () => set("seed", String((parseInt(state.seed, 10) || 1) + 1)));
byId("reset").addEventListener("click", () => {
    Object.assign(state, START);
    set("seed", START.seed);
});
byId("copy").addEventListener("click", async () => {
    getSelection().selectAllChildren(byId("command"));
    await navigator.clipboard.writeText(byId("command").textContent);
});
onResize(byId("pictures"), draw);
cards.clock.startedAt = performance.now();
readAddress();
showState();
refresh();
