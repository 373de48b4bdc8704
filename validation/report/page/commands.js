// A page cannot write the side file, so it gives the commands that do. Each is written for a POSIX shell first.
import { ticksOf } from "./address.js";
import { all, areasOf, control, counted, setText } from "./dom.js";

/** @type {(text: string) => string} */
const shellWord = (text) => "'" + text.replaceAll("'", "'\\''") + "'";

/** PowerShell takes curly quotes for quotes too, and makes a list of what has a comma.
 * @type {(command: string) => string} */
function forPowerShell(command) {
    const words = command.match(/(?:'[^']*'|\\.|[^\s'\\])+/g) ?? [];
    const unquoted = (/** @type {string} */ word) => word.replace(/'([^']*)'|\\(.)/g, "$1$2");
    return words.map((word) => (/^([\w-]+|&&)$/.test(word) ? word : `'${unquoted(word).replace(/['\u2018-\u201b]/g, "$&$&")}'`)).join(" ");
}

/** @type {(state: import("./address.js").State) => string} */
export const shellOf = (state) =>
    ["posix", "powershell"].includes(state.shell) ? state.shell : navigator.userAgent.includes("Windows") ? "powershell" : "posix";

/** @param {HTMLElement} scene @param {import("./address.js").State} state */
export function showCommands(scene, state) {
    for (const code of all(scene, "code")) {
        code.dataset.command ??= code.textContent ?? "";
        setText(code, shellOf(state) === "powershell" ? forPowerShell(code.dataset.command) : code.dataset.command);
    }
}

/** @param {HTMLElement} scene @param {HTMLElement[]} shown @param {import("./address.js").State} state */
export function writeAcceptCommands(scene, shown, state) {
    const reason = state.reason.replace(/\p{Cc}/gu, " ").trim() || control(scene, "reason").placeholder;
    /** Each list of words is one command. @type {(selector: string, lists: string[][], text: string) => void} */
    const write = (selector, lists, text) => {
        const commands = lists.filter((words) => words.length > 0)
            .map((words) => `lighttight accept ${scene.dataset.argument} ${words.join(" ")} --reason=${shellWord(reason)}`);
        const [box] = all(scene, selector);
        box.hidden = commands.length === 0;
        setText(all(box, "p")[0], text);
        all(box, "code")[0].dataset.command = commands.join(" && ");
    };
    /** Only a check with the baseline finds a change again, and only one with the shots their faults.
     * @type {(findings: HTMLElement[]) => string[]} */
    const wordsFor = (findings) => [
        ...findings.map((finding) => finding.dataset.id ?? ""),
        ...(findings.some((finding) => finding.matches(".change")) ? [`--baseline=${shellWord(scene.dataset.baseline ?? "")}`] : []),
        ...(findings.some((finding) => finding.matches("[data-kind^=engine-]")) ? [`--shots=${shellWord(scene.dataset.shots ?? "")}`] : []),
    ];

    const ticks = ticksOf(state);
    const ticked = all(scene, ".finding").filter((finding) => ticks.has(finding.id));
    const hidden = ticked.filter((finding) => finding.hidden).length;
    write(".by-id", [wordsFor(ticked)],
        `To accept the ${counted(ticked.length, "ticked finding")}${hidden > 0 ? `, of which the filters hide ${hidden}` : ""}, run:`);
    all(scene, ".by-id p")[0].classList.toggle("notice", hidden > 0);
    control(scene, "untick-hidden").hidden = hidden === 0;

    // A rule can name only a kind and a room, and passes over a finding that is in another room too.
    const area = state.area.replace(/[*?[\\]/g, "\\$&");
    const isRule = (state.kind || area) && !state.search && !state.standing && shown.length > 0;
    const elsewhere = shown.filter((finding) => area && areasOf(finding).length > 1 && finding.dataset.standing !== "accepted");
    const rule = [state.kind && `--kind=${shellWord(state.kind)}`, area && `--area=${shellWord(area)}`];
    write(".by-rule", isRule ? [wordsFor(elsewhere), rule.filter(Boolean)] : [],
        (elsewhere.length > 0 ? `This includes ${counted(elsewhere.length, "finding")} with places in other rooms too. ` : "") +
        "To accept all that fit these filters, now and later, run:");
}
