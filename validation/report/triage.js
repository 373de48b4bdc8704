// @ts-check
// The report's filters, grouping and floor plans. Without it the page still shows every finding and every storey.
// Text from a scene is only ever read from the page and set as textContent.
"use strict";

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
const all = (root, selector) => Array.from(root.querySelectorAll(selector));

/** @type {(text: string) => string} */
const shellWord = (text) => "'" + text.replaceAll("'", "'\\''") + "'";

/** @type {(text: string, onClick: () => void) => HTMLButtonElement} */
function makeButton(text, onClick) {
    const button = document.createElement("button");
    button.textContent = text;
    button.addEventListener("click", onClick);
    return button;
}

/**
 * The items by each key that they have, in the order in which the keys first appear.
 * @type {(items: HTMLElement[], keysOf: (item: HTMLElement) => string[]) => Map<string, HTMLElement[]>}
 */
function grouped(items, keysOf) {
    const groups = new Map();
    for (const item of items) for (const key of keysOf(item)) groups.set(key, [...(groups.get(key) ?? []), item]);
    return groups;
}

/** @type {(finding: HTMLElement) => string[]} */
const areasOf = (finding) => [...new Set([finding, ...all(finding, "li")].map((place) => place.dataset.area ?? ""))];

/** @param {SVGSVGElement} svg */
function addZoom(svg) {
    const box = svg.viewBox.baseVal;
    const whole = box.width;
    /** @type {(event: MouseEvent) => DOMPoint} */
    const pointOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    svg.addEventListener("wheel", (event) => {
        if (!event.ctrlKey) return;
        event.preventDefault();
        const { x, y } = pointOf(event);
        const factor = Math.min(event.deltaY > 0 ? 1.25 : 0.8, whole / box.width);
        [box.x, box.y] = [x + (box.x - x) * factor, y + (box.y - y) * factor];
        [box.width, box.height] = [box.width * factor, box.height * factor];
        for (const mark of svg.querySelectorAll("circle")) mark.r.baseVal.value *= factor;
    });
    let taken = new DOMPoint();
    let hasPanned = false;
    svg.addEventListener("pointerdown", (event) => ([taken, hasPanned] = [pointOf(event), false]));
    svg.addEventListener("pointermove", (event) => {
        if (event.buttons !== 1 || box.width >= 0.999 * whole) return;
        const now = pointOf(event);
        [box.x, box.y, hasPanned] = [box.x + taken.x - now.x, box.y + taken.y - now.y, true];
    });
    svg.addEventListener("click", (event) => hasPanned && event.stopPropagation(), true);
}

/** One storey shows at a time. */
class FloorPlans {
    /** @param {HTMLElement} scene */
    constructor(scene) {
        this.plans = all(scene, ".plan");
        this.buttons = this.plans.map((plan) => {
            const marks = all(plan, ".mark").length;
            return makeButton(`${plan.dataset.floor} m` + (marks > 0 ? ` (${marks})` : ""), () => this.show(plan));
        });
        if (this.plans.length > 1) all(scene, ".storeys")[0].append("Storey:", ...this.buttons);
        for (const svg of scene.querySelectorAll(".plan svg")) if (svg instanceof SVGSVGElement) addZoom(svg);
        const busiest = [...this.plans].sort((a, b) => all(b, ".mark").length - all(a, ".mark").length)[0];
        if (busiest) this.show(busiest);
    }

    /** @param {Element} shown */
    show(shown) {
        this.plans.forEach((plan, index) => {
            plan.hidden = plan !== shown;
            this.buttons[index].setAttribute("aria-pressed", String(plan === shown));
        });
    }
}

/** One scene's findings. */
class Triage {
    /** @param {HTMLElement} scene @param {FloorPlans} plans */
    constructor(scene, plans) {
        this.scene = scene;
        this.plans = plans;
        this.findings = all(scene, ".finding");
        this.shown = this.findings;
        /** @type {HTMLElement | undefined} */
        this.current = undefined;
        this.kind = "";
        this.addFilters();
        this.addActions();
        for (const part of all(scene, ".controls, .finding input")) part.hidden = false;
        this.update();
    }

    /** @param {string} name */
    control(name) {
        return /** @type {HTMLInputElement} */ (all(this.scene, `[name=${name}]`)[0]);
    }

    /** @param {HTMLElement} finding */
    tickOf(finding) {
        return /** @type {HTMLInputElement} */ (all(finding, "input")[0]);
    }

    addFilters() {
        for (const [kind, members] of grouped(this.findings, (finding) => [finding.dataset.kind ?? ""])) {
            const button = makeButton(`${kind} ${members.length}`, () => {
                this.kind = this.kind === kind ? "" : kind;
                this.update();
            });
            button.dataset.kind = kind;
            all(this.scene, ".kinds")[0].append(button);
        }
        /** @type {(name: string, keysOf: (finding: HTMLElement) => string[]) => void} */
        const addOptions = (name, keysOf) => {
            for (const [key, members] of grouped(this.findings, keysOf))
                if (key) this.control(name).append(new Option(`${key} (${members.length})`, key));
        };
        addOptions("standing", (finding) => [finding.dataset.standing ?? ""]);
        addOptions("area", areasOf);
        for (const name of ["search", "standing", "area", "group"])
            for (const type of ["input", "change"]) this.control(name).addEventListener(type, () => this.update());
    }

    addActions() {
        this.control("next").addEventListener("click", () => this.step(1));
        this.control("previous").addEventListener("click", () => this.step(-1));
        this.control("tick").addEventListener("click", () => this.tick(this.shown, true));
        this.control("untick").addEventListener("click", () => this.tick(this.findings, false));
        this.scene.addEventListener("input", () => this.writeCommands());
        for (const mark of all(this.scene, ".mark"))
            mark.addEventListener("click", () => this.goTo(this.findings.find((f) => f.id === mark.dataset.id)));
        for (const room of all(this.scene, ".room"))
            room.addEventListener("click", () => {
                const area = this.control("area");
                const name = room.dataset.area ?? "";
                area.value = area.value !== name && this.findings.some((f) => areasOf(f).includes(name)) ? name : "";
                this.update();
            });
    }

    /** @param {HTMLElement} finding */
    passes(finding) {
        const [search, standing, area] = ["search", "standing", "area"].map((name) => this.control(name).value);
        const text = all(finding, "h3, p, li").map((part) => part.textContent).join(" ");
        return (
            (!this.kind || finding.dataset.kind === this.kind) &&
            (!standing || finding.dataset.standing === standing) &&
            (!area || areasOf(finding).includes(area)) &&
            text.toLowerCase().includes(search.toLowerCase())
        );
    }

    update() {
        const by = this.control("group").value;
        const passing = this.findings.filter((finding) => this.passes(finding));
        const groups = grouped(passing, (finding) => [finding.dataset[by] ?? ""]);
        const list = all(this.scene, ".list")[0];
        list.replaceChildren();
        for (const [key, members] of groups) {
            const heading = Object.assign(document.createElement("h3"), { className: "group" });
            heading.textContent = `${key || "none"} (${members.length})`;
            list.append(...(by ? [heading] : []), ...members);
        }
        if (passing.length === 0) list.append("No finding passes these filters.");
        this.shown = [...groups.values()].flat();
        const ids = new Set(passing.map((finding) => finding.id));
        for (const mark of all(this.scene, ".mark")) mark.toggleAttribute("hidden", !ids.has(mark.dataset.id ?? ""));
        for (const room of all(this.scene, ".room"))
            room.classList.toggle("chosen", room.dataset.area === this.control("area").value);
        for (const button of all(this.scene, ".kinds button"))
            button.setAttribute("aria-pressed", String(button.dataset.kind === this.kind));
        this.select(this.shown.find((finding) => finding === this.current));
        this.writeCommands();
    }

    /** @param {HTMLElement | undefined} current */
    select(current) {
        this.current = current;
        for (const finding of this.findings) finding.classList.toggle("current", finding === current);
        for (const mark of all(this.scene, ".mark")) mark.classList.toggle("current", mark.dataset.id === current?.id);
        all(this.scene, ".position")[0].textContent = current
            ? `${this.shown.indexOf(current) + 1} of ${this.shown.length}`
            : `${this.shown.length} of ${this.findings.length} shown`;
    }

    /** @param {HTMLElement | undefined} finding */
    goTo(finding) {
        this.select(finding);
        finding?.scrollIntoView();
        const plans = all(this.scene, ".mark.current").map((mark) => mark.closest(".plan"));
        if (plans[0] && plans.every((plan) => plan?.hasAttribute("hidden"))) this.plans.show(plans[0]);
    }

    /** @param {number} direction */
    step(direction) {
        const index = this.current ? this.shown.indexOf(this.current) + direction : Math.min(direction, 0);
        this.goTo(this.shown.at(index % this.shown.length));
    }

    /** @param {HTMLElement[]} findings @param {boolean} ticked */
    tick(findings, ticked) {
        for (const finding of findings) this.tickOf(finding).checked = ticked;
        this.writeCommands();
    }

    // A page cannot write the side file, so it gives the commands that do.
    writeCommands() {
        const ids = this.findings.filter((finding) => this.tickOf(finding).checked).map((finding) => finding.id);
        const area = this.control("area").value.replace(/[*?[\\]/g, "\\$&");
        const isRule = !this.control("search").value && !this.control("standing").value;
        const rule = isRule ? [this.kind && `--kind=${this.kind}`, area && `--area=${shellWord(area)}`] : [];
        const reason = `--reason=${shellWord(this.control("reason").value)}`;
        for (const [part, words] of Object.entries({ ".by-id": ids, ".by-rule": rule.filter(Boolean) })) {
            all(this.scene, part)[0].hidden = words.length === 0;
            all(this.scene, part + " code")[0].textContent =
                `lighttight accept ${this.scene.dataset.argument} ${words.join(" ")} ${reason}`;
        }
    }
}

const triages = all(document, ".scene").flatMap((scene) => {
    const plans = new FloorPlans(scene);
    return all(scene, ".finding").length > 0 ? [new Triage(scene, plans)] : [];
});

// The keys go to the scene that is in view.
document.addEventListener("keydown", (event) => {
    const types = event.target instanceof HTMLElement && event.target.matches("select, input:not([type=checkbox])");
    if (types || event.ctrlKey || event.metaKey || event.altKey || !["n", "p"].includes(event.key)) return;
    const inView = triages.find((triage) => triage.scene.getBoundingClientRect().bottom > innerHeight / 4);
    inView?.step(event.key === "n" ? 1 : -1);
});
